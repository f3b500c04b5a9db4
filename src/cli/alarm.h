/* When something is next due in a run: once, or at the end of each interval. */
#pragma once

#include "base/clock.h"
#include "base/macros.h"
#include "target/target.h"

/* All zeroes is never due. */
struct alarm {
	uint64_t due_ns;    /* since the start of the run */
	uint64_t period_ns; /* 0 for once */
};

/* After target_wait(): whether it has come due. Lateness does not shift or bunch the later ones. */
static inline bool alarm_rings(struct alarm *alarm, const struct target *target)
{
	uint64_t elapsed = target_outcome(target)->elapsed_ns, period = alarm->period_ns;

	if (!alarm->due_ns || elapsed < alarm->due_ns)
		return false;
	alarm->due_ns = period ? elapsed + period - (elapsed - alarm->due_ns) % period : 0;
	return true;
}

/* @timeout_ns, or less if the alarm is due sooner. */
static inline uint64_t alarm_limit(const struct alarm *alarm, const struct target *target,
				   uint64_t timeout_ns)
{
	uint64_t elapsed = clock_now_ns() - target_outcome(target)->started_ns;

	if (!alarm->due_ns)
		return timeout_ns;
	return alarm->due_ns > elapsed ? min_of(timeout_ns, alarm->due_ns - elapsed) : 0;
}
