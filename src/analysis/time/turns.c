/*
 * To the kernel, a thread that queues for Python's GIL or a Java monitor looks like one that waits
 * for work. The pattern differs: threads behind a lock share the work, exactly one of them is
 * active at a time, and no thread hands the others their jobs.
 */
#include "analysis/time/turns.h"

#include <ctype.h>
#include <string.h>

#define LEAST_CONDITION_SHARE 0.3 /* of a member's life */
#define LEAST_ACTIVE_SHARE 0.1	  /* of the most active thread's time */
#define LEAST_TURNS 5
#define LEAST_ACTIVE 0.7 /* threads at a time, on average; like the next */
#define MOST_ACTIVE 1.3

/*
 * In a crew, the thread that an unfair lock favours may wait this little.
 * A bottleneck never does.
 */
#define LEAST_CREW_CONDITION_SHARE 0.03
#define SMALLEST_CREW 3

/* One that hands out jobs wakes once for each, and so has at least this share of the wake-ups. */
#define DISPATCHER_SHARE 0.2

struct team {
	size_t members;
	double longest_life;
	double active;
	double queued; /* for a CPU, with the lock or to try for it */
	double switches;
	const struct thread_history *eldest;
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

static bool waits_for(const struct thread_split *thread, double share)
{
	return thread->history->switches >= LEAST_TURNS &&
	       blocked_on(thread, WAIT_CONDITION) + blocked_on(thread, WAIT_TIMED_CONDITION) >=
		       share * life_of(thread);
}

/* The length of a name such as "Thread-12" without its number; 0 if it has none. */
static size_t stem_length(const char *name)
{
	size_t length = strlen(name), stem = length;

	while (stem && isdigit((unsigned char)name[stem - 1]))
		stem--;
	return stem < length ? stem : 0;
}

static bool is_in_crew(const struct thread_split *thread, const struct thread_split *busiest)
{
	size_t stem = stem_length(busiest->history->name);

	return stem && stem_length(thread->history->name) == stem &&
	       strncmp(thread->history->name, busiest->history->name, stem) == 0 &&
	       thread->history->id.tid != thread->history->id.pid &&
	       waits_for(thread, LEAST_CREW_CONDITION_SHARE);
}

/* Java's locks are unfair, so shares say little. Threads that are numbered alike are a crew. */
static void enlist_crew(struct thread_split *threads, size_t count)
{
	const struct thread_split *busiest = threads;
	size_t size = 0;

	for (size_t i = 0; i < count; i++)
		if (active_time(&threads[i]) > active_time(busiest))
			busiest = &threads[i];
	if (!is_in_crew(busiest, busiest))
		return;
	for (size_t i = 0; i < count; i++)
		size += is_in_crew(&threads[i], busiest);
	for (size_t i = 0; i < count && size >= SMALLEST_CREW; i++)
		threads[i].takes_turns |= is_in_crew(&threads[i], busiest);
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
	if (!team->eldest || history->id.tid < team->eldest->id.tid)
		team->eldest = history;
}

static bool has_dispatcher(const struct team *team)
{
	const struct thread_history *eldest = team->eldest;
	double equal_share = 1 / (double)team->members;
	bool is_main = eldest->id.tid == eldest->id.pid;
	bool wakes_most = (double)eldest->switches > 1.3 * equal_share * team->switches;

	if (team->outside_switches > DISPATCHER_SHARE * (team->switches + team->outside_switches))
		return true;
	if (is_main)
		return team->members == 2 || wakes_most;
	/* Java's main() has a thread of its own, which then wakes more and works less. */
	return wakes_most && !stem_length(eldest->name) && eldest->run < equal_share * team->active;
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
		if (waits_for(&threads[i], LEAST_CONDITION_SHARE))
			most_active = max_of(most_active, active_time(&threads[i]));
	for (size_t i = 0; i < count; i++)
		threads[i].takes_turns =
			waits_for(&threads[i], LEAST_CONDITION_SHARE) &&
			active_time(&threads[i]) >= LEAST_ACTIVE_SHARE * most_active;
	enlist_crew(threads, count);
	for (size_t i = 0; i < count; i++)
		add_to_team(&team, &threads[i]);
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
