/* The time split as tables and notes. */
#include <math.h>

#include "analysis/time/split.h"
#include "base/figure.h"
#include "host/access.h"

/* With fewer looks, a share of the blocked time can be off by more than ten points. */
#define ENOUGH_LOOKS 25

static const struct {
	const char *state;
	const char *key, *share_key;
} names[TIME_USES] = {
	[USE_USER] = { "user", "user_seconds", "user_percent" },
	[USE_KERNEL] = { "kernel", "kernel_seconds", "kernel_percent" },
	[USE_CPU_WAIT] = { "cpu-wait", "cpu_wait_seconds", "cpu_wait_percent" },
	[USE_DISK] = { "disk", "disk_seconds", "disk_percent" },
	[USE_NETWORK] = { "network", "network_seconds", "network_percent" },
	[USE_PIPE] = { "pipe", "pipe_seconds", "pipe_percent" },
	[USE_LOCK] = { "lock", "lock_seconds", "lock_percent" },
	[USE_SLEEP] = { "sleep", "sleep_seconds", "sleep_percent" },
	[USE_OTHER] = { "other", "other_seconds", "other_percent" },
	[USE_IDLE] = { "idle", "idle_seconds", "idle_percent" },
};

static void add_totals(const struct time_split *split, struct table *time)
{
	const struct cpu_supply *supply = &split->timeline->supply;

	for (enum time_use use = 0; use < TIME_USES; use++) {
		struct row *row = table_add_row(time);

		row_set_text(row, "state", names[use].state);
		row_set_real(row, "seconds", split->seconds[use]);
		row_set_real(row, "percent",
			     use == USE_IDLE ? NAN : time_percent(split, split->seconds[use]));
		row_set_text(
			row, "quality",
			quality_name(use > USE_CPU_WAIT ? QUALITY_ESTIMATED : QUALITY_MEASURED));
		if (use == USE_KERNEL)
			row_set_real(row, "io_seconds", split->io_kernel);
		if (use == USE_LOCK) {
			row_set_real(row, "running_seconds", split->lock_running);
			row_set_real(row, "cpu_wait_seconds", split->lock_queued);
		}
		if (use == USE_CPU_WAIT) {
			row_set_real(row, "stolen_seconds",
				     isnan(supply->stolen) ? NAN : split->stolen);
			row_set_real(row, "others_seconds", time_of_others(split));
			row_set_real(row, "throttled_seconds", supply->throttled);
			row_set_real(row, "quota_cpus", supply->cgroup ? supply->quota_cpus : NAN);
		}
	}
}

/* Threads that were never seen have no ids and no name. */
static void add_thread(const struct time_split *split, const struct thread_split *thread,
		       struct table *threads)
{
	const struct thread_history *history = thread->history;
	struct row *row = table_add_row(threads);

	row_set_null(row, "pid");
	row_set_null(row, "tid");
	row_set_text(row, "comm", history ? history->name : NULL);
	row_set_real(row, "working_seconds", time_working(thread->seconds));
	for (enum time_use use = 0; use < TIME_USES; use++)
		row_set_real(row, names[use].key, thread->seconds[use]);
	if (!history)
		return;
	row_set_integer(row, "pid", history->id.pid);
	row_set_integer(row, "tid", history->id.tid);
	row_set_count(row, "context_switches", history->switches);
	if (!split->timeline->migrations_hidden)
		row_set_count(row, "migrations", history->migrations);
	row_set_count(row, "page_faults", history->usage.faults);
}

/* States that took no time are left out, and the rest is rounded: these rows are many. */
static void add_phases(const struct time_split *split, const struct thread_split *thread,
		       struct table *timeline)
{
	double width = split->timeline->slice_width;

	for (size_t index = 0; thread->phases && index < TIMELINE_SLICES; index++) {
		double seconds[TIME_USES], length = time_in_phase(thread, index, seconds);
		struct row *row = length > 0 ? table_add_row(timeline) : NULL;

		row_set_integer(row, "tid", thread->history->id.tid);
		row_set_real(row, "time", width * (double)index);
		row_set_real(row, "seconds",
			     min_of(width, split->timeline->elapsed - width * (double)index));
		for (enum time_use use = 0; row && use < TIME_USES; use++)
			if (seconds[use] >= length / 200)
				row_set_integer(row, names[use].share_key,
						lround(100 * seconds[use] / length));
	}
}

static void add_wait(const struct time_split *split, const struct wait_cost *cost,
		     struct table *waits)
{
	struct row *row = table_add_row(waits);

	row_set_text(row, "state", names[cost->use].state);
	row_set_text(row, "call", cost->wait->call[0] ? cost->wait->call : NULL);
	row_set_text(row, "object", wait_cost_object(cost));
	row_set_text(row, "symbol", cost->place.code.symbol);
	row_set_text(row, "file", cost->place.code.file);
	row_set_null(row, "line");
	if (cost->place.code.file)
		row_set_integer(row, "line", cost->place.code.line);
	row_set_count(row, "objects", max_of(cost->objects, (size_t)1));
	row_set_count(row, "threads", cost->threads);
	row_set_real(row, "seconds", cost->seconds);
	row_set_real(row, "percent", time_percent(split, cost->seconds));
	row_set_text(row, "quality", quality_name(QUALITY_ESTIMATED));
}

static void add_notes(const struct time_split *split, struct result *result)
{
	const struct timeline *timeline = split->timeline;
	double unseen = time_percent(split, time_working(split->unseen.seconds));
	struct tacho_error err;

	if (timeline->denied) {
		access_explain_ptrace(timeline->denied, &err);
		result_note(result,
			    "The calls, files and locks that threads wait for are not named, and "
			    "waits are told apart only by the kernel function they sleep in.",
			    err.message, err.remedy);
	}
	if (timeline->lacked_descriptors)
		result_note(result, "Some of the threads' time is missing.",
			    "tacho ran out of file descriptors.",
			    "Raise the limit, with ulimit -n.");
	if (timeline->survivors)
		result_note(
			result,
			result_printf(result, "%zu of its processes went on after the command.",
				      timeline->survivors),
			"A run ends when the command does.",
			result_printf(result,
				      "Keep it in the foreground, or attach: tacho diagnose -p %d",
				      timeline->survivor));
	if (timeline->children_hidden)
		result_note(result, "Child processes count only as CPU time, once they have ended.",
			    "This kernel was built without CONFIG_PROC_CHILDREN.",
			    "Run tacho on the child that matters, or name it with -p.");
	if (timeline->rounds < ENOUGH_LOOKS)
		result_note(result, "The shares of the time are rough.",
			    result_printf(result, "The run took %s, which left time for %s at it.",
					  figure_seconds(timeline->elapsed).text,
					  result_printf(result, "%d look%s", (int)timeline->rounds,
							timeline->rounds == 1 ? "" : "s")),
			    "Measure for longer: give it a larger input, or repeat the work.");
	else if (unseen > 10 && !timeline->children_hidden)
		result_note(
			result,
			result_printf(result,
				      "Of the threads and processes behind %s of the time, only "
				      "the CPU time is known, not their waits.",
				      figure_percent(unseen).text),
			"They started and ended between two looks.",
			"Run tacho on one of them, with a larger input.");
}

void time_add_tables(const struct time_split *split, struct result *result)
{
	add_totals(split, result_table(result, "time"));

	struct table *threads = result_table(result, "threads");
	struct table *waits = result_table(result, "waits");

	vec_for_each(thread, &split->threads)
		add_thread(split, thread, threads);
	if (time_working(split->unseen.seconds) > 0)
		add_thread(split, &split->unseen, threads);
	table_sort_descending(threads, 0, "working_seconds");
	vec_for_each(cost, &split->waits)
		add_wait(split, cost, waits);
	vec_for_each(thread, &split->threads)
		add_phases(split, thread, result_table(result, "timeline"));
	row_set_count(row_child(result_top(result), "run"), "looks", split->timeline->rounds);
	add_notes(split, result);
}
