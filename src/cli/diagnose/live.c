/* The runs of a live diagnosis: one, its repeats, and those that --deep adds. */
#include "analysis/counts/repeats.h"
#include "analysis/diagnose/deeper.h"
#include "analysis/diagnose/diagnosis.h"
#include "base/clock.h"
#include "base/error.h"
#include "cli/command.h"
#include "cli/diagnose/arguments.h"
#include "cli/progress.h"
#include "cli/run.h"
#include "cli/topdown/arguments.h"
#include "host/machine.h"

struct session {
	const struct diagnose_arguments *arguments;
	struct target_spec spec;
	struct target *target;
	struct VEC_OF(struct result *) results;
	struct mean seconds;
	int exit_status; /* of the runs that have been finished */
};

static void session_free(struct session *session)
{
	target_free(session->target);
	vec_for_each(result, &session->results)
		result_free(*result);
	vec_free(&session->results);
}

static int observe(struct session *session, struct diagnosis *diagnosis, struct tacho_error *err)
{
	struct progress progress = progress_open();
	char run[32] = "";
	int status;

	if (session->arguments->repeats > 1)
		snprintf(run, sizeof(run), " run %zu,", session->results.len + 1);
	while ((status = diagnosis_wait(diagnosis, err)) > 0) {
		size_t threads = diagnosis_thread_count(diagnosis);

		if (progress_due(&progress))
			progress_show(&progress,
				      "diagnosing:%s %.0f s, %zu thread%s; Ctrl-C reports", run,
				      ns_to_seconds(target_outcome(session->target)->elapsed_ns),
				      threads, threads == 1 ? "" : "s");
	}
	progress_clear(&progress);
	return status;
}

static int conclude(struct session *session, struct diagnosis *diagnosis, struct tacho_error *err)
{
	auto_result struct result *result = result_new("diagnose");

	if (!result || vec_reserve(&session->results, session->results.len + 1) < 0)
		return error_no_memory(err);
	machine_describe(result);
	run_describe(session->target, result);

	int status = diagnosis_finish(diagnosis, result, err);
	const struct target_outcome *outcome = target_outcome(session->target);

	/* A run that was cut short would spoil the mean of the others. */
	if (status < 0 || (outcome->end == TARGET_INTERRUPTED && session->results.len))
		return status;
	mean_add(&session->seconds, ns_to_seconds(outcome->elapsed_ns));
	return vec_push(&session->results, take_pointer(result));
}

static int run_once(struct session *session, struct tacho_error *err)
{
	const struct diagnose_arguments *arguments = session->arguments;
	auto_release(diagnosis_free) struct diagnosis *diagnosis = NULL;
	struct diagnosis_options options = {
		.with_stacks = arguments->stacks || arguments->deep,
		.with_code = arguments->save || output_keeps_all(&arguments->output),
		.debuginfod = arguments->debuginfod,
	};
	int status = diagnosis_open(session->target, &options, &diagnosis, err);

	status = status ?: target_start(session->target, err);
	status = status ?: observe(session, diagnosis, err);
	return status ?: conclude(session, diagnosis, err);
}

static bool was_interrupted(const struct session *session)
{
	return target_outcome(session->target)->end == TARGET_INTERRUPTED;
}

/* A failure in any run must not be lost. */
static void finish_run(struct session *session)
{
	session->exit_status = run_finish(session->target) ?: session->exit_status;
}

static int run_repeats(struct session *session, struct tacho_error *err)
{
	int status = run_once(session, err);

	while (status == 0 && session->results.len < session->arguments->repeats &&
	       !was_interrupted(session)) {
		finish_run(session);
		status = target_repeat(session->target, err) ?: run_once(session, err);
	}
	return status;
}

static struct row *run_of(struct result *result)
{
	return row_child(result_top(result), "run");
}

/* The run whose length is nearest to the mean stands for all. */
static struct result *choose_typical(const struct session *session)
{
	const struct mean *seconds = &session->seconds;
	struct result *typical = session->results.at[0];

	vec_for_each(result, &session->results)
		if (fabs(row_number(run_of(*result), "elapsed_seconds") - seconds->value) <
		    fabs(row_number(run_of(typical), "elapsed_seconds") - seconds->value))
			typical = *result;
	if (seconds->runs > 1) {
		row_set_count(run_of(typical), "repeats", (uint64_t)seconds->runs);
		row_set_real(run_of(typical), "mean_seconds", seconds->value);
		row_set_real(run_of(typical), "spread_percent", mean_spread_percent(seconds));
	}
	return typical;
}

/* A run that failed is in the mean like the others, and the report shows only one. */
static void note_uneven_runs(const struct session *session, struct result *typical)
{
	double usual = row_number(run_of(typical), "exit_status");
	size_t odd = 0;

	vec_for_each(result, &session->results)
		odd += fabs(row_number(run_of(*result), "exit_status") - usual) > 0;
	if (odd)
		result_note(typical, "The runs may not have done the same work.",
			    result_printf(typical,
					  "In %zu of %zu, the exit status was not %.0f as in the "
					  "one that is shown.",
					  odd, session->results.len, usual),
			    "Have the command start afresh each time.");
}

/* What goes wrong here must not cost the diagnosis that there is. */
static void follow_pipeline(struct session *session, struct result *result)
{
	static const char summary[] = "The pipeline's bottleneck was not followed further.";
	const struct target_spec *spec = &session->arguments->target;
	auto_result struct result *topdown = NULL;
	struct tacho_error err;

	if (was_interrupted(session) || (!spec->command && !spec->duration_ns)) {
		result_note(result, summary,
			    "That takes further runs, and this one had no set end.",
			    "Let the command end by itself, or give --duration.");
		return;
	}
	finish_run(session);
	target_free(take_pointer(session->target));
	if (topdown_follow(&session->spec, &topdown, &err) < 0)
		result_note(result, summary, err.message, err.remedy);
	else
		deeper_take_pipeline(result, topdown);
}

static const char *spell_ids(const char *text, const char *flag, const struct ids *ids,
			     struct result *result)
{
	vec_for_each(id, ids)
		text = result_printf(result, "%s%s%d%s", text, id == ids->at ? flag : ",", *id,
				     id + 1 == ids->at + ids->len ? " " : "");
	return text;
}

/* The arguments with which another command measures the same. */
static const char *spell_target(const struct target_spec *spec, struct result *result)
{
	const char *text =
		spell_ids(spell_ids("", "-p ", &spec->pids, result), "-t ", &spec->tids, result);
	double seconds = ns_to_seconds(spec->duration_ns);

	if (*text)
		return result_printf(result, "%s--duration %g", text,
				     seconds ?:
					       ceil(row_number(run_of(result), "elapsed_seconds")));
	return result_printf(result, "%s-- %s",
			     seconds ? result_printf(result, "--duration %g ", seconds) : "",
			     row_text(run_of(result), "target") ?: "");
}

int diagnose_live(struct diagnose_report *report)
{
	const struct diagnose_arguments *arguments = report->arguments;
	auto_call(session_free) struct session session = { arguments, arguments->target };
	struct tacho_error err;

	/* A server's workers are older than the run, so they inherit no events. */
	session.spec.with_descendants = true;
	if (target_open(&session.spec, &session.target, &err) < 0 ||
	    diagnose_report_open(report, &err) < 0)
		return run_abandon(session.target, &err);

	/* A repeat that cannot be made must not cost those that were. */
	struct tacho_error failure;
	bool failed = run_repeats(&session, &failure) < 0;

	if (!session.results.len)
		return run_abandon(session.target, &failure);

	struct result *result = choose_typical(&session);

	note_uneven_runs(&session, result);
	if (!failed && arguments->deep && deeper_wants_pipeline(result))
		follow_pipeline(&session, result);
	deeper_add_commands(result, spell_target(&arguments->target, result), arguments->deep);
	if (diagnose_report_write(report, result, &err) < 0)
		return run_abandon(session.target, &err);
	if (failed)
		return run_abandon(session.target, &failure);
	return (session.target ? run_finish(session.target) : 0) ?: session.exit_status;
}
