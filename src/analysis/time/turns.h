/* Finding locks that are built from condition variables or semaphores. */
#pragma once

#include "analysis/time/split.h"

/* Sets takes_turns in the threads that behave as if one lock let them work one at a time. */
void turns_find(struct time_split *split);
