/* One call that waits for many files or sockets, a little for each, is one wait. */
#pragma once

#include "analysis/time/split.h"

/* The waits must be in order of cost, and are left in none. 0 or -ENOMEM. */
int scattered_waits_merge(struct time_split *split);
