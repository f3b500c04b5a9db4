#include "analysis/diagnose/diagnosis.h"
#include "base/clock.h"
#include "base/error.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/progress.h"
#include "cli/run.h"
#include "host/machine.h"

struct arguments {
	struct target_spec target;
	const char *input;
	struct output_options output;
	uint64_t rows;
	bool stacks;
};

#define AT(member) offsetof(struct arguments, member)

static const struct option_spec input_options[] = {
	{ "input", 'i', "FILE", option_text, AT(input), "show a result that was stored as JSON" },
	{ NULL },
};

static const struct option_spec detail_options[] = {
	{ "rows", 0, "N", option_positive, AT(rows),
	  "show up to N threads, waits, functions and lines in text" },
	{ "stacks", 'g', NULL, option_flag, AT(stacks),
	  "take call stacks, for the flame graph of html and json" },
	{ NULL },
};

static const struct option_group groups[] = {
	{ "What to diagnose", task_option_specs, AT(target) },
	{ "What to diagnose", input_options, 0 },
	{ "Output", output_option_specs, AT(output) },
	{ "Output", detail_options, 0 },
	{ NULL },
};

static int show_stored(const struct arguments *arguments, char **words)
{
	auto_result struct result *result = NULL;
	struct tacho_error err;

	if (words[0] || arguments->target.pids.len || arguments->target.tids.len) {
		error_describe(&err, EINVAL, "-i cannot be combined with a command, -p or -t");
		return fail_usage(&err);
	}

	int status = input_read_result(arguments->input, &result, &err);

	if (status == 0) {
		error_describe(&err, EINVAL, "%s is not one of tacho's JSON results",
			       arguments->input);
		error_remedy(&err,
			     "'tacho report -i' reads recordings, and 'tacho stat -i' counts");
	}
	if (status <= 0)
		return fail(&err);
	return input_show_result(result, &arguments->output,
				 &(struct render_options){ .rows = arguments->rows });
}

static int observe(struct target *target, struct diagnosis *diagnosis, struct tacho_error *err)
{
	struct progress progress = progress_open();
	int status;

	while ((status = diagnosis_wait(diagnosis, err)) > 0) {
		size_t threads = diagnosis_thread_count(diagnosis);

		if (progress_due(&progress))
			progress_show(&progress, "diagnosing: %.0f s, %zu thread%s; Ctrl-C reports",
				      ns_to_seconds(target_outcome(target)->elapsed_ns), threads,
				      threads == 1 ? "" : "s");
	}
	progress_clear(&progress);
	return status;
}

static int diagnose(struct target *target, struct diagnosis *diagnosis, struct result *result,
		    struct tacho_error *err)
{
	int status = result ? observe(target, diagnosis, err) : error_no_memory(err);

	if (status < 0)
		return status;
	machine_describe(result);
	run_describe(target, result);
	return diagnosis_finish(diagnosis, result, err);
}

static int run(void *parsed, char **words)
{
	struct arguments *arguments = parsed;
	struct render_options options = { .rows = arguments->rows };
	bool keeps_all = output_keeps_all(&arguments->output);
	struct diagnosis_options detail = { .with_stacks = arguments->stacks,
					    .with_code = keeps_all };
	auto_output struct output output = { 0 };
	auto_target struct target *target = NULL;
	auto_release(diagnosis_free) struct diagnosis *diagnosis = NULL;
	struct tacho_error err;

	if (arguments->input)
		return show_stored(arguments, words);
	if (arguments->stacks && !keeps_all) {
		error_describe(&err, EINVAL, "this format does not show the stacks that -g takes");
		error_remedy(&err, "add --format html -o FILE; for text, use 'tacho record -g'");
		return fail_usage(&err);
	}
	if (run_choose_target(&arguments->target, words, &err) < 0)
		return fail_usage(&err);
	if (target_open(&arguments->target, &target, &err) < 0 ||
	    output_open(&output, &arguments->output, words[0], &err) < 0 ||
	    diagnosis_open(target, &detail, &diagnosis, &err) < 0 || target_start(target, &err) < 0)
		return run_fail(target, &err);

	auto_result struct result *result = result_new("diagnose");

	if (diagnose(target, diagnosis, result, &err) < 0 ||
	    output_write(&output, result, &options, &err) < 0)
		return run_give_up(target, &err);
	return run_finish(target);
}

const struct command diagnose_command = {
	.name = "diagnose",
	.summary = "why is it slow, and which line do I change?",
	.usage = "[OPTIONS] -- COMMAND [ARGUMENTS]\n"
		 "[OPTIONS] -p PID [--duration SECONDS]\n"
		 "[OPTIONS] -i RESULT.json",
	.examples = "tacho diagnose -- ./program\n"
		    "tacho diagnose -p 1234 --duration 5\n"
		    "tacho diagnose -g --format html -o report.html -- ./program\n"
		    "tacho diagnose --format json -o before.json -- make -j8",
	.groups = groups,
	.arguments_size = sizeof(struct arguments),
	.runs_command = true,
	.run = run,
};
