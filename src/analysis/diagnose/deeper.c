#include "analysis/diagnose/deeper.h"

#include <math.h>

#include "analysis/diagnose/causes.h"
#include "base/figure.h"
#include "base/text.h"
#include "result/notes.h"
#include "symbol/jit/runtime.h"

#define LOCATED_LINES ((size_t)3)
#define LEAST_PERCENT 5

/* Runs that differ by more than both of these did not do the same work. */
#define MOST_TIMES_LONGER 2
#define MOST_SECONDS_LONGER 0.1

/* It may have been merged into another. */
static const struct row *find_kind(const struct table *findings, const char *kinds)
{
	for (size_t i = 0; i < table_length(findings); i++) {
		const struct row *finding = table_row(findings, i);
		const struct row *found =
			finding_is(finding, kinds) ?
				finding :
				find_kind(row_find_table(finding, "related"), kinds);

		if (found)
			return found;
	}
	return NULL;
}

static const struct row *finding_of(const struct result *result, const char *kinds)
{
	return find_kind(result_find_table(result, "findings"), kinds);
}

bool deeper_wants_pipeline(const struct result *diagnosis)
{
	return finding_of(diagnosis, "topdown");
}

static double elapsed_of(const struct result *result)
{
	return row_number(row_find_child(result_top(result), "run"), "elapsed_seconds");
}

static void note_other_work(struct result *diagnosis, const struct result *topdown)
{
	double longer = fmax(elapsed_of(diagnosis), elapsed_of(topdown));
	double shorter = fmin(elapsed_of(diagnosis), elapsed_of(topdown));

	if (longer > MOST_TIMES_LONGER * shorter + MOST_SECONDS_LONGER)
		result_note(diagnosis, "The further runs may not have done the same work.",
			    result_printf(diagnosis, "The first took %s, and a later one %s.",
					  figure_seconds(elapsed_of(diagnosis)).text,
					  figure_seconds(elapsed_of(topdown)).text),
			    "Give the program its input from a file, and have it start afresh.");
}

static void add_lines(struct row *finding, const struct result *topdown)
{
	const struct table *lines = result_find_table(topdown, "lines");

	if (!table_length(lines))
		lines = result_find_table(topdown, "profile");
	for (size_t i = 0; i < min_of(table_length(lines), LOCATED_LINES); i++)
		if (row_number(table_row(lines, i), "percent") >= LEAST_PERCENT)
			row_copy(table_add_row(row_table(finding, "lines")), table_row(lines, i));
}

/* The share of the working time of which the pipeline's slots are a part. */
static double running_percent(const struct result *diagnosis)
{
	const struct table *time = result_find_table(diagnosis, "time");
	const struct row *user = table_find_row(time, "state", "user");
	const struct row *kernel = table_find_row(time, "state", "kernel");
	double running = row_number(user, "seconds") + row_number(kernel, "seconds");
	double computing = running - row_number(kernel, "io_seconds") -
			   row_number(table_find_row(time, "state", "lock"), "running_seconds");

	return (row_number(user, "percent") + row_number(kernel, "percent")) * computing / running;
}

void deeper_take_pipeline(struct result *diagnosis, const struct result *topdown)
{
	const struct table *nodes = result_find_table(topdown, "topdown");
	const struct row *located = row_find_child(result_top(topdown), "located");
	const struct row *deepest = finding_of(topdown, "topdown");
	struct row *finding = (struct row *)finding_of(diagnosis, "topdown");
	struct table *tree = result_table(diagnosis, "topdown");

	result_copy_notes(diagnosis, topdown);
	note_other_work(diagnosis, topdown);
	if (!deepest || !finding || !tree)
		return;
	tree->rows.len = 0;
	for (size_t i = 0; i < table_length(nodes); i++)
		row_copy(table_add_row(tree), table_row(nodes, i));
	row_copy(finding, deepest);
	row_set_real(finding, "percent",
		     row_number(deepest, "percent") * running_percent(diagnosis) / 100);
	if (located) {
		row_copy(row_child(result_top(diagnosis), "located"), located);
		add_lines(finding, topdown);
	}
	causes_merge(diagnosis);
}

static void add(struct result *result, const char *question, const char *command,
		const char *target)
{
	struct row *row = table_add_row(result_table(result, "deeper"));

	row_set_text(row, "question", question);
	row_set_text(row, "command", result_printf(result, "%s %s", command, target));
}

static bool any_needs_stacks(const struct result *result)
{
	const struct table *findings = result_find_table(result, "findings");

	for (size_t i = 0; i < table_length(findings); i++)
		if (row_flag(table_row(findings, i), "needs_stacks"))
			return true;
	return false;
}

/* The runtime of the generated code that has no names, or NULL. */
static const struct runtime *silent_runtime(const struct result *result)
{
	const struct table *profile = result_find_table(result, "profile");
	const struct row *generated = table_find_row(profile, "dso", "[JIT]");

	if (row_text(generated, "symbol") || !(row_number(generated, "percent") >= LEAST_PERCENT))
		return NULL;
	for (size_t i = 0; i < table_length(profile); i++) {
		const struct runtime *runtime = runtime_of(row_text(table_row(profile, i), "dso"));

		if (runtime && runtime->environment)
			return runtime;
	}
	return NULL;
}

void deeper_add_commands(struct result *result, const char *target, bool was_deep)
{
	const struct row *verdict = table_row(result_find_table(result, "findings"), 0);
	const struct runtime *runtime = silent_runtime(result);
	bool launched = row_flag(row_find_child(result_top(result), "run"), "launched");

	result_table(result, "deeper");
	if (!was_deep && deeper_wants_pipeline(result))
		add(result, "Which part of the pipeline exactly, and which line stalls it?",
		    "tacho diagnose --deep", target);
	else if (!runtime && any_needs_stacks(result))
		add(result, "Which chain of calls leads to the hot code?", "tacho diagnose --deep",
		    target);
	if (runtime && launched)
		add(result, result_printf(result, "Which %s functions are hot?", runtime->language),
		    result_printf(result, "%s tacho diagnose", runtime->environment), target);
	if (finding_of(result, "@(false|true)-sharing"))
		add(result, "Which other cache lines are contended, and by which code?",
		    "tacho mem sharing", target);
	if (finding_of(result, "@(cache|tlb)-misses"))
		add(result, "Which other loads miss, and on which data?", "tacho mem misses",
		    target);
	if (finding_of(result, "numa-*"))
		add(result, "Which threads use which node's memory?", "tacho mem numa", target);
	if (finding_is(verdict, "@(io-bound|lock-bound)") &&
	    row_number(table_row(result_find_table(result, "waits"), 0), "percent") <
		    row_number(verdict, "percent") / 4)
		add(result, "Which other code waits? Then run 'tacho report'.",
		    "tacho record -g --off-cpu", target);
}
