#include "analysis/doctor/doctor.h"

#include "base/error.h"
#include "cli/command.h"
#include "cli/input.h"
#include "host/machine.h"

#define EXIT_SELF_TEST_FAILED 1

struct arguments {
	bool self_test;
	struct output_options output;
};

static const struct option_spec options[] = {
	{ "self-test", 0, NULL, option_flag, offsetof(struct arguments, self_test),
	  "also measure workloads whose counts are known; exit with 1 if one is wrong" },
	{ NULL },
};

static const struct option_group groups[] = {
	{ "Options", options },
	{ "Options", output_option_specs, offsetof(struct arguments, output) },
	{ NULL },
};

static int run(void *parsed, char **words)
{
	const struct arguments *arguments = parsed;
	auto_result struct result *result = result_new("doctor");
	struct tacho_error err;

	if (words[0]) {
		error_describe(&err, EINVAL, "doctor takes no argument, but got '%s'", words[0]);
		error_remedy(&err, "to examine a program, run 'tacho diagnose -- PROGRAM'");
		return fail_usage(&err);
	}
	machine_describe(result);
	doctor_examine(result);

	bool failed = arguments->self_test && doctor_self_test(result) > 0;

	return input_show_result(result, &arguments->output, NULL) ?:
		       failed					   ? EXIT_SELF_TEST_FAILED :
								     EXIT_SUCCESS;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "what can this machine measure, and how do I get more?",
	.usage = "[--self-test]",
	.groups = groups,
	.arguments_size = sizeof(struct arguments),
	.run = run,
};
