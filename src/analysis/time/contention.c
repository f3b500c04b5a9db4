/*
 * Behind a lock that is held only briefly, threads seldom get as far as sleeping. They burn their
 * CPU on attempts and wake-ups, and queue for a CPU only to try again. Counted as it looks, that
 * would call for more CPUs, which make it worse.
 */
#include "analysis/time/contention.h"

#define LEAST_SHARE 0.04     /* of the CPU time */
#define LEAST_WORK_SHARE 0.1 /* of the busiest thread's */

/* Time that may be the lock's is taken to be, up to this many times the time that surely is. */
#define MOST_PER_NAMED 4

static bool has_rivals(const struct time_split *split)
{
	double first = 0, second = 0;

	vec_for_each(thread, &split->threads) {
		second = max_of(second, min_of(first, thread->history->run));
		first = max_of(first, thread->history->run);
	}
	return second > LEAST_WORK_SHARE * first;
}

void contention_find(struct time_split *split, const struct lock_code *code)
{
	double running = time_running(split->seconds);
	double kernel = split->seconds[USE_KERNEL] - split->faults - split->io_kernel;
	double most = MOST_PER_NAMED * code->named;

	/* A lock that nobody else wants makes no system call. */
	if (has_rivals(split) && min_of(code->named, kernel) > LEAST_SHARE * running)
		split->lock_running =
			min_of(code->named + min_of(code->unnamed, most) + min_of(kernel, most),
			       running - split->faults - split->io_kernel);

	double at_lock = split->seconds[USE_LOCK] + split->lock_running;
	double not_queued = split->working - split->seconds[USE_CPU_WAIT];

	if (at_lock > not_queued / 2)
		split->lock_queued = split->seconds[USE_CPU_WAIT] * at_lock / not_queued;
}
