/* The time that a contended lock costs while its threads are not blocked. */
#pragma once

#include "analysis/time/split.h"

/* The CPU time in code that takes and releases locks, in seconds. */
struct lock_code {
	double named;
	double unnamed; /* in a stripped C library, which may be that and may be anything else */
};

/* Sets lock_running and lock_queued, once the totals are known. */
void contention_find(struct time_split *split, const struct lock_code *code);
