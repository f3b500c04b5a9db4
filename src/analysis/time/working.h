/* Which waits held the program's work up, and which were those of idle threads. */
#pragma once

#include "analysis/time/split.h"

/*
 * Sets each thread's working, in_turns and takes_turns, once the time that it and the unseen
 * threads ran is known. Gives the time for which nothing at all was seen to work or wait.
 */
double working_find(struct time_split *split);

static inline bool wait_is_condition(enum wait_kind kind)
{
	return kind == WAIT_CONDITION || kind == WAIT_TIMED_CONDITION;
}
