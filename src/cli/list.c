#include "analysis/counts/catalogue.h"
#include "base/error.h"
#include "cli/command.h"
#include "cli/input.h"
#include "host/machine.h"

struct arguments {
	struct output_options output;
};

static const struct option_group groups[] = {
	{ "Output", output_option_specs, offsetof(struct arguments, output) },
	{ NULL },
};

static int run(void *parsed, char **words)
{
	const struct arguments *arguments = parsed;
	auto_event_list struct event_list list = { 0 };
	auto_result struct result *result = result_new("list");
	struct tacho_error err;
	int status = result ? catalogue_report(&list, words, result, &err) : error_no_memory(&err);

	if (status < 0)
		return fail(&err);
	machine_describe(result);
	return input_show_result(result, &arguments->output, NULL);
}

const struct command list_command = {
	.name = "list",
	.summary = "which events can this machine count?",
	.usage = "[OPTIONS] [WORD...]",
	.examples = "tacho list\n"
		    "tacho list tlb miss\n"
		    "tacho list 'sched:*'\n"
		    "tacho list software|hardware|portable|pmu|tracepoint",
	.groups = groups,
	.arguments_size = sizeof(struct arguments),
	.run = run,
};
