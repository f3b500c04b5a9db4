#include "analysis/diagnose/hot_code.h"

#include <errno.h>
#include <fnmatch.h>

#include "analysis/diagnose/hot_wording.h"
#include "base/text.h"

#define LEAST_SAMPLES 20

/* From this share, a library's part may join others that are called from the same line. */
#define LEAST_PART_PERCENT 3

/* What the functions of a binary cost together, if none is worth a finding alone. */
#define LEAST_SPREAD_PERCENT 25

bool hot_code_covers_kernel(const struct result *result)
{
	const char *source = row_text(row_find_child(result_top(result), "sampling"), "source");

	return text_equal(source ?: "", "ptrace") ||
	       !row_flag(table_row(result_find_table(result, "events"), 0), "user_only");
}

double hot_code_sampled_seconds(const struct hot_code *code)
{
	const double *seconds = code->split->seconds;

	return code->covers_kernel ? time_running(seconds) : seconds[USE_USER];
}

static double seconds_of(const struct hot_code *code, struct weight weight)
{
	return hot_code_sampled_seconds(code) * weight_percent(weight, code->groups.total) / 100;
}

static bool enters_kernel(const struct hot_group *group)
{
	return group->hottest->activity == &activity_system_calls ||
	       group->hottest->activity == &activity_yielding;
}

/* Kernel time that could not be sampled is shared among the calls, by their samples outside it. */
static double unsampled_seconds(const struct hot_code *code, const struct hot_group *group)
{
	struct weight calls = { 0 };

	if (code->covers_kernel || !enters_kernel(group))
		return 0;
	vec_for_each(other, &code->groups.all)
		if (enters_kernel(other))
			weight_add(&calls, other->weight);
	return max_of(code->split->seconds[USE_KERNEL] - code->split->faults, 0) *
	       weight_percent(group->weight, calls) / 100;
}

static double cost_of(const struct hot_code *code, const struct hot_group *group)
{
	return seconds_of(code, group->weight) + unsampled_seconds(code, group);
}

/* Without the wait for a CPU, so that a busy machine hides nothing. */
static double share_of(const struct hot_code *code, const struct hot_group *group)
{
	return time_percent_unqueued(code->split, cost_of(code, group));
}

struct lock_code hot_code_in_locks(const struct hot_code *code)
{
	const double *seconds = code->split->seconds;
	/* The kernel's part is added to these, so ptrace's samples must not hold it already. */
	double sampled = code->in_kernel ? time_running(seconds) : seconds[USE_USER];
	struct lock_code locks = { 0 };

	vec_for_each(leaf, &code->groups.leaves) {
		double cost = sampled * weight_percent(leaf->weight, code->groups.total) / 100;

		if (leaf->activity == &activity_locking)
			locks.named += cost;
		else if (!leaf->activity && leaf->function && !leaf->function->linkage &&
			 fnmatch("libc[.-]*", leaf->module->name, 0) == 0)
			locks.unnamed += cost;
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
		double seconds = row ? row_number(row, "seconds") : 0;

		row = row ?: table_add_row(areas);
		row_set_text(row, "name", name);
		row_set_text(row, "kind", activity ? "activity" : "binary");
		row_set_count(row, "samples", samples + group->weight.samples);
		row_set_real(row, "percent",
			     percent + weight_percent(group->weight, code->groups.total));
		row_set_real(row, "seconds", seconds + cost_of(code, group));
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
		return split->io_kernel + split->lock_running > cost_of(code, group) / 2;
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
		result, &(struct finding){ .kind = "hot-code",
					   .percent = time_percent(code->split, cost_of(code, sum)),
					   .quality = QUALITY_ESTIMATED,
					   .symbol = hot_leaf_name(sum->hottest) });

	row_set_text(finding, "subject", hot_group_subject(sum));
	if (hot_callers_add(&code->groups, choice, code->whole_stacks, finding) < 0)
		return -ENOMEM;
	hot_wording_add(&code->groups, sum, finding);
	if (unsampled_seconds(code, sum) > 0)
		row_set_text(finding, "summary",
			     result_printf(result,
					   "%s The cost includes the kernel's time, which was not "
					   "sampled.",
					   row_text(finding, "summary") ?: ""));
	return 0;
}

static bool is_costly(const struct hot_code *code, const struct hot_group *group)
{
	return group->weight.samples >= LEAST_SAMPLES &&
	       share_of(code, group) >= (group->kind == GROUP_FUNCTION ? HOT_CODE_LEAST_PERCENT :
									 LEAST_PART_PERCENT);
}

/* For the binary of @first. */
static int find_spread(const struct hot_code *code, const struct hot_group *first,
		       struct result *result)
{
	struct hot_choice choice = { .module = first->hottest->module };
	struct hot_group sum = { GROUP_BINARY, first->hottest };

	vec_for_each(group, &code->groups.all) {
		if (!hot_choice_has(choice, group))
			continue;
		if (is_costly(code, group))
			return 0;
		if (weight_compare(group->weight, sum.hottest->weight) < 0)
			sum.hottest = group->hottest;
		weight_add(&sum.weight, group->weight);
		sum.functions++;
	}
	if (sum.weight.samples < LEAST_SAMPLES || share_of(code, &sum) < LEAST_SPREAD_PERCENT)
		return 0;
	return add_finding(code, choice, &sum, result);
}

int hot_code_add_findings(const struct hot_code *code, struct result *result)
{
	auto_call(map_free) struct map binaries = { 0 };
	int status = 0;

	vec_for_each(group, &code->groups.all) {
		if (status == 0 && is_costly(code, group) && !is_explained(code, group, result))
			status = add_finding(code, (struct hot_choice){ group }, group, result);
		if (status < 0 || group->kind != GROUP_FUNCTION)
			continue;

		uint64_t binary = (uintptr_t)group->hottest->module->name;

		if (!map_find(&binaries, binary))
			status = map_put(&binaries, binary) ? find_spread(code, group, result) :
							      -ENOMEM;
	}
	return status;
}
