#include "analysis/memory/traffic/traffic.h"
#include "base/clock.h"
#include "base/error.h"
#include "capture/take.h"
#include "cli/alarm.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/run.h"
#include "cli/table_options.h"
#include "host/machine.h"

#define NAME "mem stat"
#define AT(member) offsetof(struct arguments, member)

struct arguments {
	struct target_spec target;
	const char *input;
	uint64_t interval_ns;
	struct tables_options tables;
	struct output_options output;
};

static const struct option_spec own_options[] = {
	{ "input", 'i', "FILE", option_text, AT(input),
	  "read the output of perf stat, or a JSON result" },
	{ "interval-print", 'I', "MS", option_milliseconds, AT(interval_ns),
	  "report every MS milliseconds" },
	{ NULL },
};

static const struct option_group groups[] = {
	{ "What to measure", task_option_specs, AT(target) },
	{ "What to measure", cpu_option_specs, AT(target) },
	{ "What to measure", own_options, 0 },
	{ "Another machine's counts", table_option_specs, AT(tables) },
	{ "Output", output_option_specs, AT(output) },
	{ NULL },
};

struct session {
	const struct arguments *arguments;
	struct target *target;
	struct traffic traffic;
	struct result *result;
	struct output output;
	struct render_options options;
};

static void end_session(struct session *session)
{
	traffic_free(&session->traffic);
	target_free(session->target);
	output_close(&session->output);
	if (session->result)
		result_free(session->result);
}

/* Text shows each interval at once; the other formats are one document. */
static int report_interval(struct session *session, struct tacho_error *err)
{
	bool streams = session->output.format == &format_text;
	auto_result struct result *part = streams ? result_new(NAME) : NULL;

	if (streams && !part)
		return error_no_memory(err);

	int status = traffic_read(&session->traffic, COUNTING_INTERVAL, part ?: session->result,
				  session->result, err);

	if (status < 0 || !streams)
		return status;
	status = output_write(&session->output, part, &session->options, err);
	session->options.continued = true;
	return status;
}

static int count(struct session *session, struct tacho_error *err)
{
	struct target *target = session->target;
	uint64_t period = session->arguments->interval_ns, timeout = 0;
	struct alarm interval = { period, period };
	int status = 0;

	while (status == 0 && target_wait(target, NULL, 0, timeout)) {
		if (alarm_rings(&interval, target))
			status = report_interval(session, err);
		timeout = alarm_limit(&interval, target,
				      min_of(traffic_follow(&session->traffic), NS_PER_S));
	}
	return status == 0 && period ? report_interval(session, err) : status;
}

static int conclude(struct session *session, struct tacho_error *err)
{
	struct result *result = session->result;
	bool intervals = session->arguments->interval_ns;
	auto_result struct result *totals = intervals ? result_new(NAME) : NULL;

	if (intervals && !totals)
		return error_no_memory(err);

	int status = traffic_read(&session->traffic, COUNTING_TOTAL, totals ?: result, result, err);

	traffic_advise(totals ?: result, result);
	machine_describe(result);
	run_describe(session->target, result);
	return status ?: output_write(&session->output, result, &session->options, err);
}

static int run_live(struct arguments *arguments)
{
	auto_call(end_session) struct session session = { arguments, .result = result_new(NAME) };
	struct tacho_error err;

	take_suit_target(&arguments->tables, &arguments->target, SPLIT_NONE);

	int status = session.result ? traffic_open(&session.traffic, &arguments->tables, &err) :
				      error_no_memory(&err);

	if (status < 0)
		return status == -EINVAL ? fail_usage(&err) : fail(&err);
	if (target_open(&arguments->target, &session.target, &err) < 0 ||
	    traffic_start(&session.traffic, session.target, arguments->interval_ns, &err) < 0 ||
	    output_open(&session.output, &arguments->output, arguments->target.command, &err) < 0 ||
	    target_start(session.target, &err) < 0)
		return run_fail(session.target, &err);
	if (count(&session, &err) < 0 || conclude(&session, &err) < 0)
		return run_give_up(session.target, &err);
	return run_finish(session.target);
}

static int import(const struct arguments *arguments, const struct perf_stat *stat,
		  struct result *result, struct tacho_error *err)
{
	auto_traffic struct traffic traffic = { 0 };
	int status = traffic_open(&traffic, &arguments->tables, err) ?:
			     traffic_import(&traffic, &stat->tallies, result, err);

	if (status == 0 && stat->tallies.len == 1)
		traffic_advise(result, result);
	perf_stat_describe(stat, result);
	return status;
}

static int run_input(const struct arguments *arguments)
{
	auto_perf_stat struct perf_stat stat = { 0 };
	auto_result struct result *result = NULL;
	struct tacho_error err;
	int stored = input_read_counts(arguments->input, NAME, &stat, &result, &err);

	if (stored < 0)
		return fail(&err);
	if (stored || import(arguments, &stat, result, &err) == 0)
		return input_show_result(result, &arguments->output, NULL);
	error_context(&err, "%s", arguments->input);
	return fail(&err);
}

static int run(void *parsed, char **words)
{
	struct arguments *arguments = parsed;
	struct tacho_error err;
	bool live = run_choose_target(&arguments->target, words, &err) == 0;

	if (arguments->input && (live || arguments->interval_ns))
		error_describe(&err, EINVAL,
			       "-i reads counts as they were taken: it takes no target or -I");
	else if (arguments->input)
		return run_input(arguments);
	else if (live && arguments->tables.cpu_id)
		error_describe(&err, EINVAL, "--cpu-id is for another machine's counts, with -i");
	else if (live && arguments->interval_ns && arguments->interval_ns < NS_PER_MS)
		error_describe(&err, EINVAL, "the shortest interval is 1 ms");
	else if (live)
		return run_live(arguments);
	return fail_usage(&err);
}

const struct command mem_stat_command = {
	.name = NAME,
	.summary = "what are the hit rates and the memory bandwidth?",
	.usage = "[OPTIONS] -- COMMAND [ARGUMENTS]\n"
		 "[OPTIONS] -p PID | -t TID | -a | -C CPUS | -G CGROUP\n"
		 "[OPTIONS] -i FILE",
	.examples = "tacho mem stat -- ./program\n"
		    "tacho mem stat -a -I 1000",
	.groups = groups,
	.arguments_size = sizeof(struct arguments),
	.runs_command = true,
	.run = run,
};
