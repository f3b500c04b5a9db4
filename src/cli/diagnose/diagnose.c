#include "analysis/diagnose/baseline.h"
#include "base/error.h"
#include "cli/command.h"
#include "cli/diagnose/arguments.h"
#include "cli/run.h"

#define AT(member) offsetof(struct diagnose_arguments, member)

static const struct option_spec input_options[] = {
	{ "input", 'i', "FILE", option_text, AT(input), "show a result that was stored as JSON" },
	{ NULL },
};

static const struct option_spec method_options[] = {
	{ "deep", 0, NULL, option_flag, AT(deep),
	  "take whole call stacks; with a PMU, run again to follow a stall to its line" },
	{ "stacks", 'g', NULL, option_flag, AT(stacks),
	  "take whole call stacks, and never run again" },
	{ "debuginfod", 0, NULL, option_flag, AT(debuginfod),
	  "fetch missing symbols from the servers in DEBUGINFOD_URLS" },
	{ NULL },
};

static const struct option_spec loop_options[] = {
	{ "save", 0, "FILE", option_text, AT(save), "also store the result as JSON" },
	{ "baseline", 0, "FILE", option_text, AT(baseline),
	  "say what has changed since this stored result" },
	{ "repeat", 'r', "N", option_positive, AT(repeats),
	  "run N times to measure the noise, and show the most typical run" },
	{ NULL },
};

static const struct option_spec text_options[] = {
	{ "rows", 0, "N", option_positive, AT(rows),
	  "show up to N threads, waits, functions and lines in text" },
	{ NULL },
};

static const struct option_group groups[] = {
	{ "What to diagnose", task_option_specs, AT(target) },
	{ "What to diagnose", input_options, 0 },
	{ "How", method_options, 0 },
	{ "Before and after a change", loop_options, 0 },
	{ "Output", output_option_specs, AT(output) },
	{ "Output", text_options, 0 },
	{ NULL },
};

static int check_arguments(struct diagnose_arguments *arguments, char **words,
			   struct tacho_error *err)
{
	const struct target_spec *spec = &arguments->target;
	bool tasks = run_names_tasks(spec);

	if (arguments->input && (words[0] || tasks))
		return error_set(err, EINVAL, "-i cannot be combined with a command, -p or -t");
	if (arguments->input && (arguments->deep || arguments->repeats))
		return error_set(err, EINVAL, "--deep and -r need a command to run, not -i");
	if (arguments->repeats > DIAGNOSE_REPEATS_LIMIT)
		return error_set(err, EINVAL, "-r may be %d at most", DIAGNOSE_REPEATS_LIMIT);
	if (arguments->repeats > 1 && (tasks || spec->duration_ns))
		return error_set(err, EINVAL,
				 "-r times whole runs of a command, so it cannot be combined with "
				 "-p, -t or --duration");
	return arguments->input ? 0 : run_choose_target(&arguments->target, words, err);
}

static int show_stored(struct diagnose_report *report)
{
	const char *path = report->arguments->input;
	auto_result struct result *result = NULL;
	struct tacho_error err;

	if (diagnose_read(path, &result, &err) < 0 ||
	    (report->baseline && baseline_check(result, path, &err) < 0) ||
	    diagnose_report_open(report, &err) < 0 ||
	    diagnose_report_write(report, result, &err) < 0)
		return fail(&err);
	return EXIT_SUCCESS;
}

static int run(void *parsed, char **words)
{
	struct diagnose_arguments *arguments = parsed;
	auto_call(diagnose_report_close) struct diagnose_report report = { arguments };
	struct tacho_error err;

	if (check_arguments(arguments, words, &err) < 0)
		return fail_usage(&err);
	if (diagnose_report_prepare(&report, &err) < 0)
		return fail(&err);
	return arguments->input ? show_stored(&report) : diagnose_live(&report);
}

const struct command diagnose_command = {
	.name = "diagnose",
	.summary = "why is it slow, and which line do I change?",
	.usage = "[OPTIONS] -- COMMAND [ARGUMENTS]\n"
		 "[OPTIONS] -p PID [--duration SECONDS]\n"
		 "[OPTIONS] -i RESULT.json",
	.examples = "tacho diagnose -- ./program\n"
		    "tacho diagnose -p 1234 --duration 5\n"
		    "tacho diagnose --deep --format html -o report.html -- ./program\n"
		    "tacho diagnose --save before.json -- ./program\n"
		    "tacho diagnose --baseline before.json -- ./program",
	.groups = groups,
	.arguments_size = sizeof(struct diagnose_arguments),
	.runs_command = true,
	.run = run,
};
