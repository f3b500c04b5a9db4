#include "analysis/topdown/aside.h"

#include "base/error.h"
#include "capture/take.h"

/* What the run needs beside: the six key counts, sampled cycles, and three events for PEBS. */
#define COUNTERS_OF_OTHERS 10

static int open_counting(struct topdown_aside *aside, struct target *target,
			 struct tacho_error *err)
{
	struct topdown_options options = { .level = TOPDOWN_DEFAULT_LEVEL };

	take_suit_target(&options.tables, target_spec(target), SPLIT_NONE);

	int status = topdown_open(&options, &aside->topdown, err);

	status = status ?:
			  topdown_plan(aside->topdown, &(struct plan_options){ .live = true },
				       &aside->plan, err);
	if (status < 0 || !aside->plan.len)
		return status;

	auto_free char *events = plan_text(&aside->plan, "");

	status = events ? event_list_parse(&aside->list, events, err) : error_no_memory(err);
	status = status ?:
			  counting_open(target, &aside->list, &(struct counting_options){ 0 },
					&aside->counting, err);
	return status ?: counting_check(aside->counting, err);
}

void topdown_aside_open(struct topdown_aside *aside, struct target *target)
{
	const struct pmu_list *cores = pmus_cores(&aside->list.pmus);
	struct tacho_error err;

	if (!cores || !cores->len || open_counting(aside, target, &err) == 0)
		return;
	aside->refusal = err;
	if (aside->counting)
		counting_free(take_pointer(aside->counting));
}

bool topdown_aside_crowds_pmu(const struct topdown_aside *aside)
{
	size_t taken = 0;

	for (size_t i = 0; aside->counting && i < aside->plan.len; i++) {
		const struct plan_group *group = &aside->plan.at[i];

		if (i && group->core != group[-1].core)
			taken = 0;
		vec_for_each(event, &group->events)
			taken += (*event)->counters != 0;
		if (group->core && taken + COUNTERS_OF_OTHERS > group->core->counters)
			return true;
	}
	return false;
}

int topdown_aside_read(struct topdown_aside *aside, struct tacho_error *err)
{
	return aside->counting ?
		       counting_read(aside->counting, COUNTING_TOTAL, &aside->tallies, err) :
		       0;
}

int topdown_aside_report(struct topdown_aside *aside, double running_percent, struct result *result,
			 struct tacho_error *err)
{
	auto_call(measured_free) struct measured measured = { 0 };
	const struct tally *tally = aside->tallies.at;

	if (aside->refusal.code)
		result_note(result, "The pipeline's bottleneck is not known.",
			    aside->refusal.message, aside->refusal.remedy);
	if (!aside->tallies.len)
		return 0;
	if (take_planned(topdown_tables(aside->topdown), &aside->plan, tally, 0, &measured) < 0)
		return error_no_memory(err);
	topdown_evaluate(aside->topdown, &measured);
	topdown_add_rows(aside->topdown, tally, result);
	topdown_describe(aside->topdown, result);
	topdown_conclude(aside->topdown, running_percent, true, result);
	return 0;
}

void topdown_aside_close(struct topdown_aside *aside)
{
	if (aside->counting)
		counting_free(aside->counting);
	tallies_free(&aside->tallies);
	event_list_free(&aside->list);
	plan_free(&aside->plan);
	if (aside->topdown)
		topdown_free(aside->topdown);
}
