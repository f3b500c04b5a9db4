#include "analysis/diagnose/hot_code.h"

#include <errno.h>
#include <fnmatch.h>

#include "analysis/diagnose/hot_wording.h"
#include "base/text.h"

#define LEAST_SAMPLES 20

/* Like the next, without the wait for a CPU: a library's part that may join others called from its
 * line.
 */
#define LEAST_PART_PERCENT 3

/* What the functions of a binary cost together, if none is worth a finding alone. */
#define LEAST_SPREAD_PERCENT 25

double hot_code_sampled_seconds(const struct hot_code *code)
{
	const double *seconds = code->split->seconds;

	return code->event->attr.exclude_kernel ? seconds[USE_USER] : time_running(seconds);
}

static double seconds_of(const struct hot_code *code, struct weight weight)
{
	return hot_code_sampled_seconds(code) * weight_percent(weight, code->groups.total) / 100;
}

static double weight_of(const struct hot_code *code, struct weight weight)
{
	return time_percent_unqueued(code->split, seconds_of(code, weight));
}

struct lock_code hot_code_in_locks(const struct hot_code *code)
{
	struct lock_code locks = { 0 };

	vec_for_each(leaf, &code->groups.leaves) {
		if (leaf->activity == &activity_locking)
			locks.named += seconds_of(code, leaf->weight);
		else if (!leaf->activity && leaf->function && !leaf->function->linkage &&
			 fnmatch("libc[.-]*", leaf->module->name, 0) == 0)
			locks.unnamed += seconds_of(code, leaf->weight);
	}
	return locks;
}

void hot_code_add_areas(const struct hot_code *code, struct result *result)
{
	struct table *areas = result_table(result, "areas");

	vec_for_each(group, &code->groups.all) {
		const struct activity *activity = group->hottest->activity;
		const char *name = activity ? activity->name : module_name(group->hottest->module);
		struct row *row = (struct row *)table_find_row(areas, "name", name);
		uint64_t samples = row ? (uint64_t)row_number(row, "samples") : 0;
		double percent = row ? row_number(row, "percent") : 0;

		row = row ?: table_add_row(areas);
		row_set_text(row, "name", name);
		row_set_text(row, "kind", activity ? "activity" : "binary");
		row_set_count(row, "samples", samples + group->weight.samples);
		row_set_real(row, "percent",
			     percent + weight_percent(group->weight, code->groups.total));
	}
	table_sort_descending(areas, 0, "percent");
}

/* The share of the samples that are in @symbol and on contended cache lines. */
static double sharing_percent(const char *symbol, const struct result *result)
{
	const struct table *lines = result_find_table(result, "sharing");
	double percent = 0;

	for (size_t i = 0; i < table_length(lines); i++) {
		const struct row *line = table_row(lines, i);
		const struct table *accesses = row_find_table(line, "accesses");

		for (size_t k = 0; k < table_length(accesses); k++)
			if (text_equal(row_text(table_row(accesses, k), "symbol") ?: "", symbol))
				percent += row_number(line, "percent") *
					   row_number(table_row(accesses, k), "samples") /
					   row_number(line, "samples");
	}
	return percent;
}

/* Whether the verdict or another finding has already named the cause of this group's time. */
static bool is_explained(const struct hot_code *code, const struct hot_group *group,
			 const struct result *result)
{
	const struct time_split *split = code->split;
	const struct table *findings = result_find_table(result, "findings");
	const char *symbol = hot_leaf_name(group->hottest) ?: "";
	const char *faulting = row_text(table_find_row(findings, "kind", "page-faults"), "symbol");
	bool shares = table_find_row(findings, "kind", "false-sharing") ||
		      table_find_row(findings, "kind", "true-sharing");

	if (group->hottest->activity == &activity_faults)
		return table_find_row(findings, "kind", "page-faults");
	if (group->hottest->activity == &activity_system_calls)
		return split->io_kernel + split->lock_running > seconds_of(code, group->weight) / 2;
	if (group->hottest->activity == &activity_locking && split->lock_running > 0)
		return true;
	if (shares &&
	    sharing_percent(symbol, result) > weight_percent(group->weight, code->groups.total) / 2)
		return true;
	/* The instruction that faults is also the one that is interrupted. */
	return faulting && text_equal(faulting, symbol) && split->faults > split->seconds[USE_USER];
}

static int add_finding(const struct hot_code *code, struct hot_choice choice,
		       const struct hot_group *sum, struct result *result)
{
	struct row *finding = result_add_finding(
		result, &(struct finding){
				.kind = "hot-code",
				.percent = time_percent(code->split, seconds_of(code, sum->weight)),
				.quality = QUALITY_ESTIMATED,
				.symbol = hot_leaf_name(sum->hottest) });

	row_set_text(finding, "subject", hot_group_subject(sum));
	if (hot_callers_add(&code->groups, choice, code->whole_stacks, finding) < 0)
		return -ENOMEM;
	hot_wording_add(&code->groups, sum, finding);
	return 0;
}

static bool is_costly(const struct hot_code *code, const struct hot_group *group)
{
	return group->weight.samples >= LEAST_SAMPLES &&
	       weight_of(code, group->weight) >= (group->kind == GROUP_FUNCTION ?
							  HOT_CODE_LEAST_PERCENT :
							  LEAST_PART_PERCENT);
}

/* For the binary of @first, if that is its first function. */
static int find_spread(const struct hot_code *code, const struct hot_group *first,
		       struct result *result)
{
	struct hot_choice choice = { .module = first->hottest->module };
	struct hot_group sum = { GROUP_BINARY, first->hottest };

	vec_for_each(group, &code->groups.all) {
		if (!hot_choice_has(choice, group))
			continue;
		if (group < first || is_costly(code, group))
			return 0;
		if (weight_compare(group->weight, sum.hottest->weight) < 0)
			sum.hottest = group->hottest;
		weight_add(&sum.weight, group->weight);
		sum.functions++;
	}
	if (sum.weight.samples < LEAST_SAMPLES ||
	    weight_of(code, sum.weight) < LEAST_SPREAD_PERCENT)
		return 0;
	return add_finding(code, choice, &sum, result);
}

int hot_code_add_findings(const struct hot_code *code, struct result *result)
{
	int status = 0;

	vec_for_each(group, &code->groups.all) {
		if (status == 0 && is_costly(code, group) && !is_explained(code, group, result))
			status = add_finding(code, (struct hot_choice){ group }, group, result);
		if (status == 0 && group->kind == GROUP_FUNCTION)
			status = find_spread(code, group, result);
	}
	return status;
}
