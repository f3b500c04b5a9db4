/*
 * A wait for a disk or a lock always holds work up. Any other may be an idle thread's, so it is
 * judged in each slice of the run by what the thread and the others do then and afterwards.
 */
#include "analysis/time/working.h"

#include "analysis/time/turns.h"

/* A thread with less work ahead than this share of the busiest one's is in the background. */
#define FOREGROUND_SHARE 0.05

/* When no thread works, the program as a whole waits: for the first of these that any waits for. */
static const enum wait_kind last_resorts[] = {
	WAIT_NETWORK,	      WAIT_SLEEP,  WAIT_OWN_SOCKET, WAIT_PIPE,
	WAIT_TIMED_CONDITION, WAIT_SIGNAL, WAIT_CONDITION,
};

/* A slice of the run, over all threads. */
struct moment {
	size_t index;
	double length;
	double most_work_ahead;
	double covered; /* by work and by the waits that count */
};

static void survey(const struct time_split *split, struct moment *moment)
{
	vec_for_each(thread, &split->threads) {
		const struct slice *slice = thread_slice(thread->history, moment->index);

		moment->length = max_of(moment->length, slice_seconds(slice));
		moment->most_work_ahead = max_of(moment->most_work_ahead, thread->work_ahead);
	}
}

/* Between the start and the end of its own work: before and after, a pool's thread is idle. */
static bool is_amid_work(const struct thread_split *thread, const struct slice *slice)
{
	double margin = FOREGROUND_SHARE * thread->history->run;

	return thread->work_ahead > margin &&
	       thread->work_ahead - slice->run < thread->history->run - margin;
}

static bool counts(const struct thread_split *thread, enum wait_kind kind,
		   const struct moment *moment)
{
	if (kind == WAIT_DISK || kind == WAIT_LOCK || kind == WAIT_OTHER)
		return true;
	if (kind == WAIT_NETWORK || kind == WAIT_SLEEP)
		return thread->work_ahead > FOREGROUND_SHARE * moment->most_work_ahead;
	return wait_is_condition(kind) && thread->takes_turns &&
	       is_amid_work(thread, thread_slice(thread->history, moment->index));
}

static void add_working(struct thread_split *thread, enum wait_kind kind, double seconds,
			struct moment *moment)
{
	thread->working[kind] += seconds;
	moment->covered += seconds;
	if (thread->phases)
		thread->phases[moment->index].blocked[kind] += (float)seconds;
}

static void count_working_waits(struct thread_split *thread, struct moment *moment)
{
	const struct slice *slice = thread_slice(thread->history, moment->index);

	moment->covered += slice->runnable;
	for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++) {
		if (slice->blocked[kind] <= 0 || !counts(thread, kind, moment))
			continue;
		add_working(thread, kind, slice->blocked[kind], moment);
		if (wait_is_condition(kind))
			thread->in_turns += slice->blocked[kind];
	}
}

static void cover_with(struct time_split *split, enum wait_kind kind, struct moment *moment)
{
	vec_for_each(thread, &split->threads) {
		double blocked = thread_slice(thread->history, moment->index)->blocked[kind];
		double taken = min_of(blocked, moment->length - moment->covered);

		if (moment->covered >= moment->length)
			return;
		if (taken > 0 && !counts(thread, kind, moment))
			add_working(thread, kind, taken, moment);
	}
}

static int by_run(const void *a, const void *b)
{
	const struct thread_split *first = a, *second = b;

	return compare_numbers(second->history->run, first->history->run);
}

double working_find(struct time_split *split)
{
	double elapsed = split->timeline->elapsed, uncovered = 0;
	double unseen_cpus = elapsed > 0 ? time_running(split->unseen.seconds) / elapsed : 0;

	turns_find(split);
	vec_sort(&split->threads, by_run);
	vec_for_each(thread, &split->threads) {
		thread->work_ahead = thread->history->run;
		if (thread - split->threads.at < THREADS_WITH_PHASES)
			thread->phases = calloc(TIMELINE_SLICES, sizeof(*thread->phases));
	}
	for (size_t index = 0; index < TIMELINE_SLICES; index++) {
		struct moment moment = { .index = index };

		survey(split, &moment);
		moment.covered = unseen_cpus * moment.length;
		vec_for_each(thread, &split->threads)
			count_working_waits(thread, &moment);
		for (size_t i = 0; i < ARRAY_SIZE(last_resorts); i++)
			cover_with(split, last_resorts[i], &moment);
		vec_for_each(thread, &split->threads)
			thread->work_ahead -= thread_slice(thread->history, index)->run;
		uncovered += max_of(moment.length - moment.covered, 0);
	}
	return uncovered;
}
