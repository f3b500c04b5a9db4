/* What this machine lets tacho measure, and whether its counters tell the truth. */
#pragma once

#include "result/result.h"

/* Adds the tables "checks" and "pmus". Whatever can be tried is tried, not inferred. */
void doctor_examine(struct result *result);

/* Adds the table "self_tests", and gives the number that failed. */
size_t doctor_self_test(struct result *result);
