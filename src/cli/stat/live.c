/* `tacho stat` on a live target: once, in intervals, or repeatedly. */
#include "analysis/counts/repeats.h"
#include "base/clock.h"
#include "base/error.h"
#include "cli/alarm.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "cli/run.h"
#include "cli/stat/stat.h"
#include "host/machine.h"

struct session {
	const struct stat_arguments *arguments;
	const struct event_list *list;
	struct stat_report report;
	struct result *result;
	struct repeats repeats;
	struct stat_inside inside;
	struct mean user_seconds, system_seconds;
	struct target *target;
	struct counting *counting; /* of the run that is going on */
};

static void end_session(struct session *session)
{
	stat_inside_close(&session->inside);
	if (session->counting)
		counting_free(session->counting);
	target_free(session->target);
	repeats_free(&session->repeats);
	stat_report_close(&session->report);
	if (session->result)
		result_free(session->result);
}

/* A command is worth running for its times alone; watching anything else for nothing is not. */
static int check_worthwhile(const struct session *session, struct tacho_error *err)
{
	const struct target_spec *spec = target_spec(session->target);
	int status = counting_check(session->counting, err);
	bool denied = status == -EACCES || status == -EPERM || status == -ENOSYS;

	if (status == 0 || target_kind(session->target) == TARGET_COMMAND ||
	    (!denied && (spec->command || spec->duration_ns)))
		return 0;
	error_context(err, "nothing can be counted");
	return status;
}

static int start_run(struct session *session, struct tacho_error *err)
{
	const struct stat_arguments *arguments = session->arguments;

	stat_inside_prepare(&session->inside, arguments);

	int status = session->target ? target_repeat(session->target, err) :
				       target_open(&arguments->target, &session->target, err);

	if (status == 0 && !session->report.output.stream)
		status = stat_report_open(&session->report, arguments, err);
	status = status ?: stat_inside_open(&session->inside, arguments, session->target, err);
	status = status ?:
			  counting_open(session->target, session->list, &arguments->counting,
					&session->counting, err);
	status = status ?: check_worthwhile(session, err);
	return status ?: target_start(session->target, err);
}

static int report_interval(struct session *session, struct tacho_error *err)
{
	auto_tallies struct tallies tallies = { 0 };
	auto_result struct result *part = NULL;
	int status = counting_read(session->counting, COUNTING_INTERVAL, &tallies, err);

	if (status < 0)
		return status;
	if (stat_report_streams(&session->report) && !(part = result_new("stat")))
		return error_no_memory(err);
	status = stat_add_tallies(session->arguments, &tallies, part ?: session->result,
				  session->result, err);
	return status == 0 && part ? stat_report_write(&session->report, part, err) : status;
}

/* Counts until the run ends. */
static int count(struct session *session, struct tacho_error *err)
{
	const struct stat_arguments *arguments = session->arguments;
	struct target *target = session->target;
	uint64_t period = arguments->interval_ns, timeout = 0;
	struct alarm delay = { arguments->delay_ns };
	struct alarm interval = { period ? arguments->delay_ns + period : 0, period };
	/* Without a command or intervals, nothing else shows that a run is going on. */
	struct progress progress =
		period || arguments->target.command ? (struct progress){ 0 } : progress_open();
	int status = 0;

	while (status == 0 && target_wait(target, NULL, 0, timeout)) {
		if (alarm_rings(&delay, target))
			counting_enable(session->counting, true);
		if (alarm_rings(&interval, target))
			status = report_interval(session, err);
		if (progress_due(&progress))
			progress_show(&progress, "counting: %.0f s; Ctrl-C reports",
				      ns_to_seconds(target_outcome(target)->elapsed_ns));
		timeout = min_of(counting_follow(session->counting), NS_PER_S);
		timeout = alarm_limit(&delay, target, alarm_limit(&interval, target, timeout));
	}
	progress_clear(&progress);
	return status;
}

static int take_counts(struct session *session, struct tacho_error *err)
{
	const struct target_outcome *outcome = target_outcome(session->target);
	auto_tallies struct tallies tallies = { 0 };

	int status = session->arguments->interval_ns ? report_interval(session, err) : 0;

	/* A run that was cut short would spoil the mean of the others. */
	if (status < 0 || (outcome->end == TARGET_INTERRUPTED && session->repeats.seconds.runs > 0))
		return status;
	if (outcome->command_ended && target_kind(session->target) == TARGET_COMMAND) {
		mean_add(&session->user_seconds, timeval_to_seconds(outcome->usage.ru_utime));
		mean_add(&session->system_seconds, timeval_to_seconds(outcome->usage.ru_stime));
	}
	if (session->arguments->interval_ns && !session->arguments->summary)
		return 0;
	status = counting_read(session->counting, COUNTING_TOTAL, &tallies, err);
	if (status < 0)
		return status;
	status = repeats_add(&session->repeats, &tallies);
	if (status == -EINVAL)
		return error_set(err, EINVAL, "the CPUs changed between the runs");
	return status < 0 ? error_no_memory(err) : 0;
}

static int report_session(struct session *session, struct tacho_error *err)
{
	const struct mean *seconds = &session->repeats.seconds;
	struct result *result = session->result;

	/* Only the formats that are stored show it, and a hypervisor makes CPUID slow. */
	if (!stat_report_streams(&session->report))
		machine_describe(result);
	run_describe(session->target, result);

	struct row *run = row_child(result_top(result), "run");

	if (session->user_seconds.runs > 0) {
		row_set_real(run, "user_seconds", session->user_seconds.value);
		row_set_real(run, "system_seconds", session->system_seconds.value);
	}
	/* The last run is not among them if it was cut short. */
	if (session->arguments->repeats > 1)
		row_set_real(run, "elapsed_seconds", seconds->value);
	if (seconds->runs > 1) {
		row_set_count(run, "repeats", (uint64_t)seconds->runs);
		row_set_real(run, "spread_percent", mean_spread_percent(seconds));
	}

	int status = stat_add_tallies(session->arguments, &session->repeats.tallies, result, result,
				      err);

	counting_describe(session->counting, result);
	status = status ?: stat_inside_report(&session->inside, result, err);
	return status ?: stat_report_write(&session->report, result, err);
}

int stat_live(const struct stat_arguments *arguments, const struct event_list *list)
{
	auto_call(end_session) struct session session = { arguments, list,
							  .result = result_new("stat") };
	int exit_status = EXIT_SUCCESS;
	struct rlimit descriptors;
	struct tacho_error err;
	bool last = false;

	if (!session.result) {
		error_describe(&err, ENOMEM, "out of memory");
		return fail(&err);
	}
	getrlimit(RLIMIT_NOFILE, &descriptors);
	for (uint64_t run = 1; !last; run++) {
		if (stat_run_hook("--pre", arguments->before, &descriptors, &err) < 0)
			return fail(&err);
		if (start_run(&session, &err) < 0)
			return run_fail(session.target, &err);
		if (count(&session, &err) < 0 || take_counts(&session, &err) < 0)
			return run_give_up(session.target, &err);
		last = run >= arguments->repeats ||
		       target_outcome(session.target)->end == TARGET_INTERRUPTED;
		if (last && report_session(&session, &err) < 0)
			return run_give_up(session.target, &err);
		/* A failure in any run must not be lost. */
		exit_status = run_finish(session.target) ?: exit_status;
		counting_free(take_pointer(session.counting));
		if (stat_run_hook("--post", arguments->after, &descriptors, &err) < 0)
			return fail(&err);
	}
	return exit_status;
}
