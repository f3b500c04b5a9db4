/* The processes that running ones have started so far. */
#pragma once

#include "base/text.h"

/*
 * Adds to @pids their descendants, and sorts it. It leaves out tacho itself, and those that this
 * user may not signal, as behind sudo. 0 or -ENOMEM.
 */
int descendants_add(struct ids *pids);
