#include "cli/command.h"

#include "base/cleanup.h"
#include "base/error.h"
#include "base/text.h"

static int print_failure(const struct tacho_error *err, int exit_status)
{
	struct screen screen = screen_open(stderr);

	/* Not wrapped, so that a command in the remedy can be copied. */
	screen_text(&screen, STYLE_BAD, "tacho: ");
	screen_text(&screen, STYLE_PLAIN, err->message);
	screen_end_line(&screen);
	if (err->remedy[0]) {
		screen_space(&screen, (int)strlen("tacho: "));
		screen_text(&screen, STYLE_PLAIN, err->remedy);
		screen_end_line(&screen);
	}
	fflush(stderr);
	return exit_status;
}

int fail_usage(const struct tacho_error *err)
{
	return print_failure(err, EXIT_USAGE);
}

int fail_conflict(const char *message)
{
	struct tacho_error err;

	error_describe(&err, EINVAL, "%s", message);
	return fail_usage(&err);
}

int fail(const struct tacho_error *err)
{
	return print_failure(err, EXIT_TACHO_FAILED);
}

static void print_lines(struct screen *screen, const char *title, const char *prefix,
			const char *lines)
{
	if (lines)
		screen_heading(screen, title);
	while (lines && *lines) {
		size_t length = strcspn(lines, "\n");

		screen_printf(screen, STYLE_PLAIN, "  %s%.*s", prefix, (int)length, lines);
		screen_end_line(screen);
		lines += length + (lines[length] == '\n');
	}
}

const char *command_word(const struct command *command)
{
	const char *space = strrchr(command->name, ' ');

	return space ? space + 1 : command->name;
}

void command_print_list(const struct command *const *list, struct screen *screen)
{
	screen_heading(screen, "Commands");
	for (; *list; list++) {
		screen_space(screen, 2);
		screen_cell(screen, STYLE_STRONG, FIT_LEFT, 12, command_word(*list));
		screen_wrap(screen, STYLE_PLAIN, screen->column, (*list)->summary);
	}
}

void command_print_help(const struct command *command)
{
	struct screen screen = screen_open(stdout);
	char prefix[64];

	snprintf(prefix, sizeof(prefix), "tacho %s ", command->name);
	screen_printf(&screen, STYLE_STRONG, "tacho %s: ", command->name);
	screen_wrap(&screen, STYLE_PLAIN, 2, command->summary);
	print_lines(&screen, "Usage", prefix, command->usage);
	if (command->subcommands)
		command_print_list(command->subcommands, &screen);
	options_print_help(command->groups, &screen);
	print_lines(&screen, "Examples", "", command->examples);
}

/* The sub-command that @word names, or else @command. */
static const struct command *help_topic(const struct command *command, const char *word)
{
	for (const struct command *const *each = command->subcommands; each && *each; each++)
		if (text_equal(word, command_word(*each)))
			return *each;
	return command;
}

int command_run(const struct command *command, int argc, char **argv)
{
	auto_free void *arguments = calloc(1, command->arguments_size);
	struct tacho_error err;
	int exit_status = EXIT_SUCCESS;

	if (!arguments) {
		error_describe(&err, ENOMEM, "out of memory");
		return fail(&err);
	}

	const struct command *topic = help_topic(command, argv[1] ?: "");

	argv[0] = (char *)topic->name; /* which messages cite */

	int first_word =
		options_parse(command->groups, arguments, argc, argv, command->runs_command, &err);

	if (first_word < 0)
		exit_status = fail_usage(&err);
	else if (first_word == OPTIONS_WANT_HELP)
		command_print_help(topic);
	else
		exit_status = command->run(arguments, argv + first_word);
	options_free(command->groups, arguments);
	return exit_status;
}
