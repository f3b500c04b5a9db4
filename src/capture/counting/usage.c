#include "capture/counting/usage.h"

#include "base/clock.h"
#include "host/files.h"
#include "host/task.h"

/* A thread moves when it is switched in, so the switches that were seen vouch for the moves. */
#define LEAST_SEEN_SWITCHES 0.8

/* rusage and the task clock start and stop a moment apart, and treat interrupts differently. */
#define CLOCK_EXCESS 1.25
#define CLOCK_SLACK_NS (10 * NS_PER_MS)

struct thread_usage {
	struct usage_counts seen; /* over its whole life */
	struct usage_total total;
	bool listed;	 /* in the look that is going on */
	bool vanished;	 /* from the last look */
	bool ended;	 /* and it was seen to its end */
	bool taken_over; /* by another thread, in an exec */
};

static bool read_thread(struct task_id id, struct usage_counts *counts)
{
	auto_free char *status = NULL;
	struct task_schedule schedule;
	struct task_stat stat;

	if (task_read_stat(id, &stat) < 0 ||
	    host_read_all(&status, HOST_TASKS, "%d/task/%d/status", id.pid, id.tid) < 0)
		return false;

	int64_t waits = host_key_number(status, "voluntary_ctxt_switches");
	int64_t preemptions = host_key_number(status, "nonvoluntary_ctxt_switches");
	int64_t migrations = task_read_migrations(id);

	*counts = (struct usage_counts){ {
		[USAGE_CPU_NS] = task_read_schedule(id, &schedule) == 0 ?
					 (double)schedule.run_ns :
					 (double)(stat.user_ns + stat.kernel_ns),
		[USAGE_USER_NS] = (double)stat.user_ns,
		[USAGE_SYSTEM_NS] = (double)stat.kernel_ns,
		[USAGE_SWITCHES] = waits < 0 ? NAN : (double)(waits + preemptions),
		[USAGE_MIGRATIONS] = migrations < 0 ? NAN : (double)migrations,
		[USAGE_MINOR_FAULTS] = (double)stat.minor_faults,
		[USAGE_MAJOR_FAULTS] = (double)stat.major_faults,
	} };
	return true;
}

/* On the first look, what a thread has done so far is from before the run. */
static void look_at_thread(struct usage *usage, struct task_id id, bool first)
{
	struct usage_counts counts;
	struct map_entry *entry =
		read_thread(id, &counts) ? map_put(&usage->threads, (uint64_t)id.tid) : NULL;

	if (entry && !entry->pointer) {
		entry->pointer = calloc(1, sizeof(struct thread_usage));
		usage->inexact |= !first;
	}
	if (!entry || !entry->pointer)
		return;

	struct thread_usage *thread = entry->pointer;

	/* Counts that go backwards are another thread's. */
	bool replaced = counts.of[USAGE_CPU_NS] < thread->seen.of[USAGE_CPU_NS];

	thread->taken_over |= replaced;
	usage->inexact |= replaced;
	for (size_t kind = 0; !first && !replaced && kind < USAGE_KINDS; kind++) {
		double growth = counts.of[kind] - thread->seen.of[kind];

		thread->total.now.of[kind] += growth;
		usage->total.now.of[kind] += growth;
	}
	thread->seen = counts;
	thread->listed = true;
	if (first)
		usage->at_start = counts;
}

/* Gives the page faults of the children that the process has waited for. */
static uint64_t look_at_process(struct usage *usage, pid_t pid, bool first)
{
	auto_vec struct ids tids = { 0 };
	struct task_stat stat = { 0 };

	host_list_ids(&tids, HOST_TASKS, "%d/task", pid);
	vec_for_each(tid, &tids)
		look_at_thread(usage, (struct task_id){ pid, *tid }, first);
	task_read_stat((struct task_id){ pid, 0 }, &stat);
	return stat.children_minor_faults;
}

static void look(struct usage *usage, bool first)
{
	const struct target_spec *spec = target_spec(usage->target);
	uint64_t children_faults = 0;

	if (target_kind(usage->target) == TARGET_COMMAND)
		children_faults = look_at_process(usage, target_command_pid(usage->target), first);
	vec_for_each(pid, &spec->pids)
		children_faults += look_at_process(usage, *pid, first);
	vec_for_each(tid, &spec->tids)
		look_at_thread(usage, (struct task_id){ *tid, *tid }, first);
	usage->inexact |= !first && children_faults != usage->children_faults;
	usage->children_faults = children_faults;
	map_for_each(entry, &usage->threads) {
		struct thread_usage *thread = entry->pointer;

		usage->inexact |= !thread || !thread->listed;
		if (!thread)
			continue;
		thread->vanished = !thread->listed;
		thread->listed = false;
	}
}

void usage_start(struct usage *usage, const struct target *target, bool from_exec)
{
	*usage = (struct usage){ .target = target, .from_exec = from_exec };
	look(usage, true);
}

void usage_look_at(struct usage *usage, struct task_id id)
{
	if (usage->target)
		look_at_thread(usage, id, false);
}

void usage_hand_over(struct usage *usage, struct task_id id)
{
	struct thread_usage *thread = map_pointer(&usage->threads, (uint64_t)id.tid);

	usage->inexact = true;
	if (thread)
		thread->taken_over = read_thread(id, &thread->seen);
}

void usage_end_thread(struct usage *usage, struct task_id id)
{
	usage_look_at(usage, id);

	struct thread_usage *thread = map_pointer(&usage->threads, (uint64_t)id.tid);

	if (thread)
		thread->ended = true;
}

/* It covers every thread and every child that was waited for, but has no migrations. */
static void take_rusage(struct usage *usage, const struct rusage *rusage)
{
	double *now = usage->total.now.of;
	struct usage_counts all = { {
		[USAGE_CPU_NS] =
			(double)(timeval_to_ns(rusage->ru_utime) + timeval_to_ns(rusage->ru_stime)),
		[USAGE_USER_NS] = (double)timeval_to_ns(rusage->ru_utime),
		[USAGE_SYSTEM_NS] = (double)timeval_to_ns(rusage->ru_stime),
		[USAGE_SWITCHES] = (double)(rusage->ru_nvcsw + rusage->ru_nivcsw),
		[USAGE_MINOR_FAULTS] = (double)rusage->ru_minflt,
		[USAGE_MAJOR_FAULTS] = (double)rusage->ru_majflt,
	} };

	/* Any other thread would have touched a page of its own. */
	usage->migrations_partial =
		usage->inexact ||
		now[USAGE_MINOR_FAULTS] + usage->at_start.of[USAGE_MINOR_FAULTS] !=
			all.of[USAGE_MINOR_FAULTS];
	if (usage->migrations_partial && now[USAGE_SWITCHES] + usage->at_start.of[USAGE_SWITCHES] <
						 LEAST_SEEN_SWITCHES * all.of[USAGE_SWITCHES])
		now[USAGE_MIGRATIONS] = NAN;
	for (size_t kind = 0; kind < USAGE_KINDS; kind++)
		if (kind != USAGE_MIGRATIONS)
			now[kind] = fmax(all.of[kind] - usage->at_start.of[kind], 0);
	usage->from_rusage = true;
}

void usage_look(struct usage *usage)
{
	if (!usage->target || usage->from_rusage)
		return;

	const struct target_outcome *outcome = target_outcome(usage->target);

	look(usage, false);
	if (usage->from_exec && outcome->command_ended)
		take_rusage(usage, &outcome->usage);
}

static void fill(const struct usage_counts *counts, enum quality quality, const char *source,
		 bool substitutes, struct tally *tally)
{
	const double *of = counts->of;
	const struct {
		const char *event;
		double number;
		bool is_substitute;
	} known[] = {
		{ "user_time", of[USAGE_USER_NS] },
		{ "system_time", of[USAGE_SYSTEM_NS] },
		{ "task-clock", of[USAGE_CPU_NS] / (double)NS_PER_MS, true },
		{ "cpu-clock", of[USAGE_CPU_NS] / (double)NS_PER_MS, true },
		{ "context-switches", of[USAGE_SWITCHES], true },
		{ "page-faults", of[USAGE_MINOR_FAULTS] + of[USAGE_MAJOR_FAULTS], true },
		{ "minor-faults", of[USAGE_MINOR_FAULTS], true },
		{ "major-faults", of[USAGE_MAJOR_FAULTS], true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!isnan(known[i].number) && (substitutes || !known[i].is_substitute))
			tally_substitute(tally, known[i].event,
					 (struct value){ known[i].number, NULL, quality }, source);
}

/* rusage lacks the children that nobody waited for, and the task clock has them. */
static bool lacks_children(const struct usage_counts *counts, const struct tally *tally)
{
	bool lacks = false;

	vec_for_each(count, &tally->counts)
		lacks |= text_equal(count->event, "task-clock") && value_present(count->value) &&
			 count->value.number * (double)NS_PER_MS >
				 CLOCK_EXCESS * counts->of[USAGE_CPU_NS] + (double)CLOCK_SLACK_NS;
	return lacks;
}

/* While a command runs, procfs tells nothing of the children that it has yet to wait for. */
static bool total_is_exact(const struct usage *usage, bool interval)
{
	if (usage->from_rusage)
		return !interval || !usage->inexact;
	return !usage->inexact && target_kind(usage->target) == TARGET_TASKS;
}

void usage_fill(const struct usage *usage, bool interval, bool substitutes, struct tally *tally)
{
	bool whole = tally->scope.split != SPLIT_THREAD;
	const struct thread_usage *thread =
		map_pointer(&usage->threads, (uint64_t)tally->scope.tid);

	if (!usage->target || (!whole && !thread))
		return;

	const struct usage_total *total = whole ? &usage->total : &thread->total;
	bool exact = whole ? total_is_exact(usage, interval) :
			     (thread->ended || !thread->vanished) && !thread->taken_over;
	struct usage_counts counts = total->now;

	for (size_t kind = 0; interval && kind < USAGE_KINDS; kind++)
		counts.of[kind] -= min_of(total->reported.of[kind], counts.of[kind]);
	exact &= !whole || !lacks_children(&counts, tally);
	if (substitutes && !isnan(counts.of[USAGE_MIGRATIONS])) {
		bool partial = !exact || (whole && usage->migrations_partial);

		tally_substitute(tally, "cpu-migrations",
				 (struct value){ counts.of[USAGE_MIGRATIONS], NULL,
						 partial ? QUALITY_ESTIMATED : QUALITY_MEASURED },
				 "procfs");
	}
	fill(&counts, exact ? QUALITY_MEASURED : QUALITY_ESTIMATED,
	     whole && usage->from_rusage ? "rusage" : "procfs", substitutes, tally);
}

void usage_end_interval(struct usage *usage)
{
	usage->total.reported = usage->total.now;
	map_for_each(entry, &usage->threads) {
		struct thread_usage *thread = entry->pointer;

		if (thread)
			thread->total.reported = thread->total.now;
	}
}

void usage_forget_ended(struct usage *usage)
{
	auto_vec struct ids ended = { 0 };

	map_for_each(entry, &usage->threads) {
		const struct thread_usage *thread = entry->pointer;

		if (thread && thread->vanished && vec_push(&ended, (int)entry->key) == 0)
			free(entry->pointer);
	}
	vec_for_each(tid, &ended)
		map_remove(&usage->threads, (uint64_t)*tid);
}

void usage_free(struct usage *usage)
{
	map_for_each(entry, &usage->threads)
		free(entry->pointer);
	map_free(&usage->threads);
}
