/* The processes that running ones have started so far. */
#pragma once

#include "base/text.h"

/* Fills the empty @found with the descendants of @pids, but for tacho and its own. 0 or -ENOMEM. */
int descendants_list(const struct ids *pids, struct ids *found);

/* Fills the empty @family with @pids, and those descendants that tacho may measure. Sorted. */
int descendants_join(const struct ids *pids, struct ids *family);
