#include "analysis/time/split.h"

#include <errno.h>
#include <string.h>

#include "analysis/time/scattered.h"
#include "analysis/time/working.h"

/* procfs counts user and kernel time in these steps. */
#define TICK 0.01

/* With fewer, a thread's own ratio of user to kernel time says less than the program's. */
#define TICKS_FOR_A_RATIO 3

/* A call that blocks on IO is taken to use at most this many times as long in the kernel. */
#define KERNEL_PER_IO_WAIT 10

/* A wait this short is mostly over before a look can name it. */
#define BRIEF_WAIT 100e-6

/* Time in which only joins were seen is reported above this share of the run. */
#define UNCOVERED_SHARE 0.1

static const enum time_use use_of_wait[WAIT_KINDS] = {
	[WAIT_DISK] = USE_DISK,		 [WAIT_LOCK] = USE_LOCK,
	[WAIT_OTHER] = USE_OTHER,	 [WAIT_NETWORK] = USE_NETWORK,
	[WAIT_SLEEP] = USE_SLEEP,	 [WAIT_PIPE] = USE_PIPE,
	[WAIT_SIGNAL] = USE_SLEEP,	 [WAIT_TIMED_CONDITION] = USE_SLEEP,
	[WAIT_JOIN] = USE_IDLE,		 [WAIT_CONDITION] = USE_SLEEP,
	[WAIT_OWN_SOCKET] = USE_NETWORK,
};

double time_working(const double seconds[TIME_USES])
{
	double sum = 0;

	for (enum time_use use = 0; use < USE_IDLE; use++)
		sum += seconds[use];
	return sum;
}

static double kernel_share(const struct usage *usage)
{
	return usage->kernel > 0 ? usage->kernel / (usage->user + usage->kernel) : 0;
}

static void add_running(struct thread_split *thread, double run, const struct usage *own,
			const struct usage *total)
{
	bool enough = own->user + own->kernel > (TICKS_FOR_A_RATIO - 0.5) * TICK;
	double kernel = run * kernel_share(enough ? own : total);

	thread->seconds[USE_KERNEL] += kernel;
	thread->seconds[USE_USER] += run - kernel;
}

/*
 * What a thread's life leaves after its exact times on a CPU and in the queue is time blocked. The
 * looks only divide that up: they cannot add to it, nor can a few of them explain much.
 */
static void account_for(struct thread_split *thread, const struct timeline *timeline)
{
	const struct thread_history *history = thread->history;
	const struct cpu_supply *supply = &timeline->supply;
	struct slice whole = thread_whole_life(history);
	double life = slice_seconds(&whole), sampled = life - whole.runnable;
	double look = life / (double)history->looks;
	double gap = max_of(life - history->run - history->queued, 0);

	/* The kernel leaves time that the hypervisor took out of both. */
	if (supply->stolen > 0 && supply->busy > 0)
		thread->stolen = min_of(history->run * supply->stolen / supply->busy,
					max_of(gap - sampled, 0));
	gap -= thread->stolen;
	add_running(thread, history->run, &history->usage, &timeline->total);
	thread->seconds[USE_CPU_WAIT] = history->queued + thread->stolen;
	for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
		thread->sampled[kind] = whole.blocked[kind];
	if (sampled > 0)
		thread->scale = min_of(gap, 2 * sampled + 3 * look +
						    BRIEF_WAIT * (double)history->switches) /
				sampled;
	gap -= sampled * thread->scale;
	/* Its birth is known to within a look, and its last run to within a tick. */
	if (gap > 2 * look + TICK)
		thread->seconds[USE_OTHER] = gap;
}

/* The most that a thread can have run between its last look and its end. */
static double longest_tail(const struct thread_history *history)
{
	return history->cut_short ? 1.5 * history->run / (double)history->looks : 0;
}

/* CPU time that no look found was the last of the threads that ended, or that of shorter ones. */
static void account_for_unseen(struct time_split *split)
{
	const struct usage *total = &split->timeline->total;
	double user = total->user, kernel = total->kernel, tails = 0;

	vec_for_each(thread, &split->threads) {
		user -= thread->seconds[USE_USER];
		kernel -= thread->seconds[USE_KERNEL];
		tails += longest_tail(thread->history);
	}

	struct usage unseen = { .user = max_of(user, 0), .kernel = max_of(kernel, 0) };
	double in_tails = min_of(user + kernel, tails), rest = user + kernel - in_tails;

	vec_for_each(thread, &split->threads)
		if (in_tails > 0)
			add_running(thread, in_tails * longest_tail(thread->history) / tails,
				    &thread->history->usage, total);
	if (rest > 2 * TICK)
		add_running(&split->unseen, rest, &unseen, total);
}

static enum time_use use_of(const struct thread_split *thread, enum wait_kind kind)
{
	return wait_is_condition(kind) && thread->in_turns > 0 ? USE_LOCK : use_of_wait[kind];
}

static void split_blocked(struct thread_split *thread)
{
	for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++) {
		double idle = max_of(thread->sampled[kind] - thread->working[kind], 0);

		thread->seconds[use_of(thread, kind)] += thread->working[kind] * thread->scale;
		thread->seconds[USE_IDLE] += idle * thread->scale;
	}
}

double time_in_phase(const struct thread_split *thread, size_t index, double seconds[TIME_USES])
{
	const struct slice *slice = thread_slice(thread->history, index);
	double length = slice_seconds(slice), sampled = length - slice->runnable;
	double run = min_of((double)slice->run, length), running = time_running(thread->seconds);
	double blocked = min_of(sampled * thread->scale, length - run);

	memset(seconds, 0, TIME_USES * sizeof(seconds[0]));
	seconds[USE_KERNEL] = running > 0 ? run * thread->seconds[USE_KERNEL] / running : 0;
	seconds[USE_USER] = run - seconds[USE_KERNEL];
	seconds[USE_CPU_WAIT] = length - run - blocked;
	for (enum wait_kind kind = 0; kind < WAIT_KINDS && blocked > 0; kind++) {
		double working = thread->phases[index].blocked[kind];

		seconds[use_of(thread, kind)] += working * blocked / sampled;
		seconds[USE_IDLE] += max_of(slice->blocked[kind] - working, 0) * blocked / sampled;
	}
	return length;
}

static double io_blocked(const struct thread_split *thread, size_t index)
{
	static const enum wait_kind kinds[] = { WAIT_DISK, WAIT_NETWORK, WAIT_OWN_SOCKET,
						WAIT_PIPE };
	const struct slice *slice = thread_slice(thread->history, index);
	double seconds = 0;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (slice->blocked[kinds[i]] > 0)
			seconds += slice->blocked[kinds[i]] * thread->working[kinds[i]] /
				   thread->sampled[kinds[i]];
	return seconds * thread->scale;
}

/* Only near the times when it blocked: loading a file does not make all later kernel time IO. */
static void find_io_kernel(struct thread_split *thread, double fault_seconds)
{
	double kernel = max_of(thread->seconds[USE_KERNEL] - fault_seconds, 0);

	for (size_t i = 0; i < TIMELINE_SLICES && kernel > 0; i++) {
		double share = thread_slice(thread->history, i)->run / thread->history->run;
		double nearby = io_blocked(thread, i - 1) + io_blocked(thread, i) +
				io_blocked(thread, i + 1);

		thread->io_kernel += min_of(kernel * share, KERNEL_PER_IO_WAIT * nearby / 3);
	}
}

static int add_waits(struct time_split *split, const struct thread_split *thread, struct map *known)
{
	vec_for_each(total, &thread->history->waits) {
		const struct wait *wait = timeline_wait(split->timeline, total->wait);
		enum time_use use = use_of(thread, wait->kind);

		if (thread->working[wait->kind] * thread->scale <= 0)
			continue;

		struct map_entry *entry = map_put(known, (uint64_t)total->wait * TIME_USES + use);

		if (!entry || (!entry->number &&
			       vec_push(&split->waits, (struct wait_cost){ wait, use }) < 0))
			return -ENOMEM;
		if (!entry->number)
			entry->number = split->waits.len;

		struct wait_cost *cost = &split->waits.at[entry->number - 1];

		cost->seconds += total->seconds * thread->scale * thread->working[wait->kind] /
				 thread->sampled[wait->kind];
		cost->threads++;
	}
	return 0;
}

static void add_to_totals(struct time_split *split, const struct thread_split *thread)
{
	for (enum time_use use = 0; use < TIME_USES; use++)
		split->seconds[use] += thread->seconds[use];
	split->working += time_working(thread->seconds);
	split->stolen += thread->stolen;
	split->io_kernel += thread->io_kernel;
}

static int by_working_time(const void *a, const void *b)
{
	const struct thread_split *first = a, *second = b;

	return compare_numbers(time_working(second->seconds), time_working(first->seconds));
}

static int by_cost(const void *a, const void *b)
{
	const struct wait_cost *first = a, *second = b;

	return compare_numbers(second->seconds, first->seconds);
}

int time_split(const struct timeline *timeline, double fault_seconds, struct time_split *split)
{
	auto_call(map_free) struct map known_waits = { 0 };
	double per_fault = fault_seconds / (double)max_of(timeline->total.faults, UINT64_C(1));

	*split = (struct time_split){ .timeline = timeline, .faults = fault_seconds };
	vec_for_each(history, &timeline->threads) {
		struct thread_split thread = { .history = *history };

		account_for(&thread, timeline);
		if (vec_push(&split->threads, thread) < 0)
			return -ENOMEM;
	}
	account_for_unseen(split);

	double uncovered = working_find(split);

	if (uncovered > UNCOVERED_SHARE * timeline->elapsed + TICK)
		split->unseen.seconds[USE_OTHER] = uncovered;
	add_to_totals(split, &split->unseen);
	vec_for_each(thread, &split->threads) {
		split_blocked(thread);
		find_io_kernel(thread, per_fault * (double)thread->history->usage.faults);
		add_to_totals(split, thread);
		if (add_waits(split, thread, &known_waits) < 0)
			return -ENOMEM;
	}
	vec_sort(&split->threads, by_working_time);
	vec_sort(&split->waits, by_cost);
	if (scattered_waits_merge(split) < 0)
		return -ENOMEM;
	vec_sort(&split->waits, by_cost);
	return 0;
}

void time_split_free(struct time_split *split)
{
	vec_for_each(thread, &split->threads)
		free(thread->phases);
	vec_free(&split->threads);
	vec_for_each(cost, &split->waits)
		free(cost->pattern);
	vec_free(&split->waits);
}
