#include "analysis/counts/catalogue.h"
#include "analysis/metrics/names.h"
#include "base/error.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/table_options.h"
#include "host/machine.h"

struct arguments {
	struct tables_options tables;
	struct output_options output;
};

static const struct option_group groups[] = {
	{ "Vendor tables", table_source_option_specs, offsetof(struct arguments, tables) },
	{ "Output", output_option_specs, offsetof(struct arguments, output) },
	{ NULL },
};

static int run(void *parsed, char **words)
{
	const struct arguments *arguments = parsed;
	auto_event_list struct event_list list = { .cpu_id = arguments->tables.cpu_id,
						   .tables = arguments->tables.directory };
	auto_result struct result *result = result_new("list");
	struct tacho_error err;
	int status = result ? catalogue_report(&list, words, result, &err) : error_no_memory(&err);

	status = status ?: metric_names_report(&arguments->tables, words, result, &err);
	if (status < 0)
		return status == -EINVAL ? fail_usage(&err) : fail(&err);
	machine_describe(result);
	return input_show_result(result, &arguments->output, NULL);
}

const struct command list_command = {
	.name = "list",
	.summary = "which events and metrics can this machine count?",
	.usage = "[OPTIONS] [WORD...]",
	.examples = "tacho list\n"
		    "tacho list tlb miss\n"
		    "tacho list metrics bandwidth\n"
		    "tacho list 'sched:*'\n"
		    "tacho list software    # or hardware, portable, pmu, tracepoint",
	.groups = groups,
	.arguments_size = sizeof(struct arguments),
	.run = run,
};
