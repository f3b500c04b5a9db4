/* The live analysis, which may take several runs of the target. */
#include "analysis/topdown/locate.h"
#include "base/clock.h"
#include "base/error.h"
#include "capture/counting.h"
#include "cli/alarm.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "cli/run.h"
#include "cli/topdown/arguments.h"
#include "host/machine.h"

#define PROGRESS_NS (250 * NS_PER_MS)

/* One scope's counts, gathered over the runs. */
struct gathered {
	struct tally label;
	struct measured measured;
};

struct study {
	const struct topdown_arguments *arguments;
	struct topdown *topdown;
	struct result *result;
	struct output output;
	struct render_options render;
	struct target *target; /* of the latest run */
	size_t runs;
	bool stopped; /* a run failed or was interrupted, so no other follows */
	struct tallies tallies;
	struct VEC_OF(struct gathered) scopes;
};

static void forget_counts(struct study *study)
{
	vec_for_each(scope, &study->scopes)
		measured_free(&scope->measured);
	vec_free(&study->scopes);
	tallies_free(&study->tallies);
}

static void study_free(struct study *study)
{
	forget_counts(study);
	output_close(&study->output);
	if (study->target)
		target_free(study->target);
	if (study->topdown)
		topdown_free(study->topdown);
	if (study->result)
		result_free(study->result);
}

/* 1 if the target is ready for another run, 0 if there must be none. */
static int next_run(struct study *study, struct tacho_error *err)
{
	if (study->target && !study->stopped &&
	    (target_outcome(study->target)->end == TARGET_INTERRUPTED ||
	     target_finish(study->target) != 0)) {
		study->stopped = true;
		result_note(study->result, "The further runs that were needed were not made.",
			    "the last run failed or was interrupted", NULL);
	}
	if (study->stopped)
		return 0;
	if (study->target)
		target_free(take_pointer(study->target));
	study->runs++;
	return target_open(&study->arguments->target, &study->target, err) ?: 1;
}

static struct gathered *find_scope(struct study *study, const struct tally *tally)
{
	vec_for_each(scope, &study->scopes)
		if (scope_compare(&scope->label.scope, &tally->scope) == 0)
			return scope;
	if (vec_push(&study->scopes, (struct gathered){ *tally }) < 0)
		return NULL;
	return &study->scopes.at[study->scopes.len - 1];
}

static int gather(struct study *study, struct counting *counting, const struct plan *plan,
		  enum counting_period period, struct tacho_error *err)
{
	size_t first = study->tallies.len;
	int status = counting_read(counting, period, &study->tallies, err);

	for (size_t i = first; status == 0 && i < study->tallies.len; i++) {
		const struct tally *tally = &study->tallies.at[i];
		struct gathered *scope = find_scope(study, tally);

		if (!scope || take_planned(topdown_tables(study->topdown), plan, tally, 0,
					   &scope->measured) < 0)
			return error_no_memory(err);
		topdown_note_user_only(tally, study->result);
	}
	return status;
}

static void add_rows(struct study *study, struct result *result)
{
	vec_for_each(scope, &study->scopes) {
		topdown_evaluate(study->topdown, &scope->measured);
		topdown_add_rows(study->topdown, &scope->label, result);
	}
}

/* Lines of text appear as the intervals end. A document has to wait for the last. */
static int end_interval(struct study *study, struct counting *counting, const struct plan *plan,
			struct tacho_error *err)
{
	const struct format *format = study->output.format;
	bool streams = format == &format_text || format == &format_toplev;
	auto_result struct result *part = streams ? result_new("topdown") : NULL;
	int status = gather(study, counting, plan, COUNTING_INTERVAL, err);

	if (status < 0 || (streams && !part))
		return status ?: error_no_memory(err);
	add_rows(study, part ?: study->result);
	forget_counts(study);
	if (!streams)
		return 0;
	topdown_describe(study->topdown, part);
	status = output_write(&study->output, part, &study->render, err);
	study->render.continued = true;
	return status;
}

static int count_to_end(struct study *study, struct counting *counting, const struct plan *plan,
			struct tacho_error *err)
{
	struct target *target = study->target;
	uint64_t interval = study->arguments->interval_ns, timeout = 0;
	struct progress progress = interval ? (struct progress){ 0 } : progress_open();
	struct alarm alarm = { interval, interval };
	int status = target_start(target, err);

	while (status == 0 && target_wait(target, NULL, 0, timeout)) {
		if (alarm_rings(&alarm, target))
			status = end_interval(study, counting, plan, err);
		if (progress_due(&progress))
			progress_show(&progress, "counting: run %zu, %.0f s; Ctrl-C reports",
				      study->runs,
				      ns_to_seconds(target_outcome(target)->elapsed_ns));
		timeout =
			alarm_limit(&alarm, target, min_of(counting_follow(counting), PROGRESS_NS));
	}
	progress_clear(&progress);
	if (status < 0)
		return status;
	return interval ? end_interval(study, counting, plan, err) :
			  gather(study, counting, plan, COUNTING_TOTAL, err);
}

static int count_once(struct study *study, const struct plan *plan, struct tacho_error *err)
{
	struct counting_options options = { study->arguments->split,
					    study->arguments->interval_ns != 0 };
	auto_free char *events = plan_text(plan, study->arguments->levels);
	auto_event_list struct event_list list = { 0 };
	auto_counting struct counting *counting = NULL;
	int status = events ? next_run(study, err) : error_no_memory(err);

	if (status <= 0)
		return status;
	status = event_list_parse(&list, events, err) ?:
			 counting_open(study->target, &list, &options, &counting, err);
	if (status < 0)
		return status;
	status = counting_check(counting, err);
	if (status < 0 && study->runs == 1) {
		error_context(err, "cannot count the top-down events");
		return status;
	}
	status = count_to_end(study, counting, plan, err);
	counting_describe(counting, study->result);
	return status;
}

/* The groups of @plan for one run: that of each core type in turn. They still belong to @plan. */
static int groups_of_run(const struct plan *plan, size_t run, struct plan *part)
{
	size_t place = 0;

	vec_for_each(group, plan) {
		place = group > plan->at && group->core && group->core == group[-1].core ?
				place + 1 :
				0;
		if (place == run && vec_push(part, *group) < 0)
			return -ENOMEM;
	}
	return 0;
}

static int count_plan(struct study *study, const struct plan *plan, struct tacho_error *err)
{
	int status = 0;

	if (!study->arguments->no_multiplex)
		return count_once(study, plan, err);
	for (size_t run = 0; status == 0 && !study->stopped; run++) {
		auto_vec struct plan part = { 0 };

		if (groups_of_run(plan, run, &part) < 0)
			return error_no_memory(err);
		if (!part.len)
			break;
		status = count_once(study, &part, err);
	}
	return status;
}

static int count_nodes(struct study *study, struct tacho_error *err)
{
	for (;;) {
		auto_plan struct plan plan = { 0 };
		int status = topdown_plan(study->topdown, &(struct plan_options){ .live = true },
					  &plan, err);

		if (status == 0 && !plan.len && !study->runs)
			return error_set(err, ENODATA,
					 "none of the chosen nodes can be counted here");
		if (status < 0 || !plan.len)
			return status;
		status = count_plan(study, &plan, err);
		if (status < 0 || !study->arguments->drilldown || study->stopped ||
		    !study->scopes.len)
			return status;
		topdown_evaluate(study->topdown, &study->scopes.at[0].measured);
		if (!topdown_drill(study->topdown))
			return 0;
		study->scopes.at[0].measured.counts.len = 0;
	}
}

static int locate(struct study *study, struct tacho_error *err)
{
	if (!topdown_can_locate(study->topdown)) {
		result_note(study->result, "No code was located.",
			    "there is no bottleneck to locate",
			    "`tacho diagnose` shows where the time goes");
		return 0;
	}

	int status = next_run(study, err);

	return status <= 0 ? status :
			     topdown_locate(study->topdown, study->target, study->arguments->levels,
					    study->result, err);
}

static void note_other_cpu(const struct study *study)
{
	const char *named = tables_cpu_id(topdown_tables(study->topdown));
	struct cpu_identity cpu = machine_cpu();

	if (!text_after(cpu.id, named))
		result_note(study->result, "The events may mean something else on this CPU.",
			    result_printf(study->result, "they are those of %s, and this is %s",
					  named, cpu.id),
			    "leave --cpu-id out");
}

static int analyse(struct study *study, struct tacho_error *err)
{
	int status = count_nodes(study, err);

	if (status < 0)
		return status;
	machine_describe(study->result);
	run_describe(study->target, study->result);
	add_rows(study, study->result);
	topdown_describe(study->topdown, study->result);
	note_other_cpu(study);
	topdown_conclude(study->topdown, 100, false, study->result);
	if (study->arguments->locate)
		status = locate(study, err);
	row_set_count(row_child(result_top(study->result), "run"), "runs", study->runs);
	return status;
}

static int check_pmu(struct tacho_error *err)
{
	auto_call(pmus_free) struct pmus pmus = { 0 };
	const struct pmu_list *cores = pmus_cores(&pmus);

	if (!cores || cores->len)
		return cores ? 0 : error_no_memory(err);

	int status = machine_explain_no_pmu(err);

	error_context(err, "top-down analysis needs hardware counters");
	error_remedy(err,
		     "`tacho diagnose` works without them; `tacho doctor` shows how to get them");
	return status;
}

int topdown_measure(const struct topdown_arguments *arguments)
{
	auto_call(study_free) struct study study = { arguments, .result = result_new("topdown"),
						     .render = arguments->render };
	struct tacho_error err;
	int status = study.result ? check_pmu(&err) : error_no_memory(&err);

	status = status ?: topdown_open(&arguments->analysis, &study.topdown, &err);
	status = status ?:
			  output_open(&study.output, &arguments->output, arguments->target.command,
				      &err);
	if (status < 0)
		return topdown_fail(status, &err);
	if (analyse(&study, &err) < 0 ||
	    output_write(&study.output, study.result, &study.render, &err) < 0)
		return run_abandon(study.target, &err);
	return run_has_begun(study.target) ? run_finish(study.target) : EXIT_SUCCESS;
}

int topdown_follow(const struct target_spec *target, struct result **result,
		   struct tacho_error *err)
{
	struct topdown_arguments arguments = { *target, .analysis.level = TOPDOWN_DEFAULT_LEVEL,
					       .drilldown = true, .locate = true, .levels = "" };
	auto_call(study_free) struct study study = { &arguments, .result = result_new("topdown") };

	if (!study.result)
		return error_no_memory(err);
	take_suit_target(&arguments.analysis.tables, target, SPLIT_NONE);

	int status = topdown_open(&arguments.analysis, &study.topdown, err) ?: analyse(&study, err);

	if (run_has_begun(study.target))
		run_finish(study.target);
	if (status == 0)
		*result = take_pointer(study.result);
	return status;
}
