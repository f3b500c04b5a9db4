/*
 * To the kernel, a thread that queues for Python's GIL or a Java monitor looks like one that waits
 * for work. The pattern differs: threads behind a lock share the work, exactly one of them is
 * active at a time, and no thread hands the others their jobs.
 */
#include "analysis/time/turns.h"

#define LEAST_CONDITION_SHARE 0.3 /* of a member's life */
#define LEAST_ACTIVE_SHARE 0.1	  /* of the most active thread's time */
#define LEAST_TURNS 5
#define LEAST_ACTIVE 0.7 /* threads at a time, on average; like the next */
#define MOST_ACTIVE 1.3

/* One that hands out jobs wakes once for each, and so has at least this share of the wake-ups. */
#define DISPATCHER_SHARE 0.2

struct team {
	size_t members;
	double longest_life;
	double active;
	double queued; /* for a CPU, with the lock or to try for it */
	double switches;
	double main_switches;		      /* if the main thread is a member */
	double outside_run, outside_switches; /* the most of any other thread */
};

static double blocked_on(const struct thread_split *thread, enum wait_kind kind)
{
	return thread->sampled[kind] * thread->scale;
}

static double life_of(const struct thread_split *thread)
{
	struct slice whole = thread_whole_life(thread->history);

	return slice_seconds(&whole);
}

/* Running, or blocked on something that it may hold the lock for. */
static double active_time(const struct thread_split *thread)
{
	return thread->history->run + blocked_on(thread, WAIT_DISK) +
	       blocked_on(thread, WAIT_NETWORK) + blocked_on(thread, WAIT_SLEEP);
}

static bool waits_much(const struct thread_split *thread)
{
	return thread->history->switches >= LEAST_TURNS &&
	       blocked_on(thread, WAIT_CONDITION) + blocked_on(thread, WAIT_TIMED_CONDITION) >=
		       LEAST_CONDITION_SHARE * life_of(thread);
}

static void add_to_team(struct team *team, const struct thread_split *thread)
{
	const struct thread_history *history = thread->history;

	if (!thread->takes_turns) {
		team->outside_run = max_of(team->outside_run, history->run);
		team->outside_switches = max_of(team->outside_switches, (double)history->switches);
		return;
	}
	team->members++;
	team->longest_life = max_of(team->longest_life, life_of(thread));
	team->active += active_time(thread);
	team->queued += thread->seconds[USE_CPU_WAIT];
	team->switches += (double)history->switches;
	if (history->id.tid == history->id.pid)
		team->main_switches = (double)history->switches;
}

static bool has_dispatcher(const struct team *team)
{
	double equal_share = 1 / (double)team->members;

	if (team->main_switches > 0 && team->members == 2)
		return true;
	return team->outside_switches >
		       DISPATCHER_SHARE * (team->switches + team->outside_switches) ||
	       team->main_switches > 1.3 * equal_share * team->switches;
}

static bool is_behind_a_lock(const struct team *team)
{
	double span = team->longest_life;

	return team->members >= 2 && team->active + team->queued >= LEAST_ACTIVE * span &&
	       team->active <= MOST_ACTIVE * span && team->outside_run < team->active / 2 &&
	       !has_dispatcher(team);
}

/* The @count threads of one process. */
static void find_in_process(struct thread_split *threads, size_t count)
{
	struct team team = { 0 };
	double most_active = 0;

	for (size_t i = 0; i < count; i++)
		if (waits_much(&threads[i]))
			most_active = max_of(most_active, active_time(&threads[i]));
	for (size_t i = 0; i < count; i++) {
		threads[i].takes_turns =
			waits_much(&threads[i]) &&
			active_time(&threads[i]) >= LEAST_ACTIVE_SHARE * most_active;
		add_to_team(&team, &threads[i]);
	}
	for (size_t i = 0; i < count && !is_behind_a_lock(&team); i++)
		threads[i].takes_turns = false;
}

static int by_process(const void *a, const void *b)
{
	const struct thread_split *first = a, *second = b;

	return compare_numbers(first->history->id.pid, second->history->id.pid);
}

void turns_find(struct time_split *split)
{
	struct thread_split *threads = split->threads.at;
	size_t first = 0;

	vec_sort(&split->threads, by_process);
	for (size_t end = 1; end <= split->threads.len; end++) {
		if (end == split->threads.len || by_process(&threads[first], &threads[end])) {
			find_in_process(&threads[first], end - first);
			first = end;
		}
	}
}
