/* Carrying notes from one result to another. */
#pragma once

#include "result/result.h"

/* Adds each note of @from as result_note() would. */
void result_copy_notes(struct result *to, const struct result *from);
