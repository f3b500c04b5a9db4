#include "cli/help/help.h"

#include "base/error.h"
#include "cli/help/commands.h"
#include "cli/input.h"

void help_print_overview(FILE *out)
{
	struct screen screen = screen_open(out);

	screen_text(&screen, STYLE_STRONG, "tacho: ");
	screen_wrap(&screen, STYLE_PLAIN, 2, "why a program is slow on this CPU, and where");
	command_print_list(commands, &screen);
	screen_end_line(&screen);
	screen_wrap(&screen, STYLE_PLAIN, 0, "Start with: tacho diagnose -- ./program");
	screen_wrap(&screen, STYLE_PLAIN, 0, "'tacho COMMAND --help' lists a command's options.");
}

static void describe_option(const struct option_group *group, const struct option_spec *spec,
			    struct row *row)
{
	const char letter[] = { spec->letter, '\0' };

	row_set_text(row, "name", spec->name);
	row_set_text(row, "letter", spec->letter ? letter : NULL);
	row_set_text(row, "argument", spec->argument);
	row_set_text(row, "group", group->title);
	row_set_text(row, "help", spec->help);
}

static void describe_command(const struct command *command, struct table *table)
{
	struct row *row = table_add_row(table);

	row_set_text(row, "name", command->name);
	row_set_text(row, "summary", command->summary);
	row_set_text(row, "usage", command->usage);
	row_set_text(row, "examples", command->examples);
	row_set_flag(row, "runs_command", command->runs_command);

	struct table *options = row_table(row, "options");

	for_each_option(group, spec, command->groups)
		describe_option(group, spec, table_add_row(options));
	for (const struct command *const *each = command->subcommands; each && *each; each++)
		describe_command(*each, table);
}

/* The manual pages are made from this. A NULL @topic stands for every command. */
static int describe(const struct command *topic, const struct output_options *output)
{
	auto_result struct result *result = result_new("help");
	struct tacho_error err;

	if (!result) {
		error_describe(&err, ENOMEM, "out of memory");
		return fail(&err);
	}
	row_set_text(result_top(result), "version", tacho_version());
	if (topic)
		describe_command(topic, result_table(result, "commands"));
	for (const struct command *const *each = commands; !topic && *each; each++)
		describe_command(*each, result_table(result, "commands"));
	return input_show_result(result, output, NULL);
}

static int run(void *parsed, char **words)
{
	const struct output_options *output = parsed;
	const struct command *const *choices = commands;
	const struct command *topic = NULL;
	struct tacho_error err;

	for (; *words && choices; words++) {
		topic = commands_find(choices, *words, &err);
		if (!topic)
			return fail_usage(&err);
		choices = topic->subcommands;
	}
	if (output->format && output->format != &format_text)
		return describe(topic, output);
	if (topic)
		command_print_help(topic);
	else
		help_print_overview(stdout);
	return EXIT_SUCCESS;
}

static const struct option_spec options[] = {
	{ "format", 0, "FORMAT", option_format, offsetof(struct output_options, format),
	  "text (the default), or json or csv, for programs" },
	{ NULL },
};

const struct command help_command = {
	.name = "help",
	.summary = "which commands and options are there?",
	.usage = "[OPTIONS] [COMMAND]",
	.examples = "tacho help mem sharing\n"
		    "tacho help --format json",
	.groups = (const struct option_group[]){ { "Output", options, 0 }, { NULL } },
	.arguments_size = sizeof(struct output_options),
	.run = run,
};
