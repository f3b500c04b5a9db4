#include <locale.h>

#include "base/error.h"
#include "base/nearest.h"
#include "base/text.h"
#include "cli/command.h"

extern const struct command diagnose_command;
extern const struct command list_command;
extern const struct command mem_command;
extern const struct command record_command;
extern const struct command report_command;
extern const struct command annotate_command;
extern const struct command top_command;
extern const struct command script_command;
extern const struct command diff_command;
extern const struct command pack_command;
extern const struct command serve_command;
extern const struct command stat_command;
extern const struct command doctor_command;
extern const struct command tables_command;
extern const struct command topdown_command;

static const struct command *const commands[] = {
	&diagnose_command, &stat_command,     &topdown_command, &record_command,
	&report_command,   &annotate_command, &top_command,	&script_command,
	&diff_command,	   &pack_command,     &mem_command,	&serve_command,
	&doctor_command,   &list_command,     &tables_command,	NULL,
};

static void print_overview(FILE *out)
{
	struct screen screen = screen_open(out);

	screen_text(&screen, STYLE_STRONG, "tacho: ");
	screen_wrap(&screen, STYLE_PLAIN, 2, "why a program is slow on this CPU, and where");
	screen_heading(&screen, "Commands");
	for (const struct command *const *command = commands; *command; command++) {
		screen_space(&screen, 2);
		screen_cell(&screen, STYLE_STRONG, FIT_LEFT, 11, (*command)->name);
		screen_wrap(&screen, STYLE_PLAIN, screen.column, (*command)->summary);
	}
	screen_end_line(&screen);
	screen_wrap(&screen, STYLE_PLAIN, 0, "Start with: tacho diagnose -- ./program");
	screen_wrap(&screen, STYLE_PLAIN, 0, "'tacho COMMAND --help' lists a command's options.");
}

static const struct command *find_command(const char *name, struct tacho_error *err)
{
	struct nearest nearest = { .typed = name };

	for (const struct command *const *command = commands; *command; command++) {
		if (text_equal(name, (*command)->name))
			return *command;
		nearest_offer(&nearest, (*command)->name);
	}
	nearest_offer(&nearest, "--help");
	nearest_offer(&nearest, "--version");
	error_describe(err, EINVAL, "unknown %s '%s'", name[0] == '-' ? "option" : "command", name);
	nearest_remedy(&nearest, "", "'tacho --help' lists the commands", err);
	return NULL;
}

int main(int argc, char **argv)
{
	static char stderr_buffer[BUFSIZ];
	struct tacho_error err;

	/* For the widths of characters. Output is UTF-8, and numbers never follow the locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
	/* Reports go there, and unbuffered they would take a write for each character. */
	setvbuf(stderr, stderr_buffer, _IOLBF, sizeof(stderr_buffer));

	if (argc < 2) {
		print_overview(stderr);
		return EXIT_USAGE;
	}
	if (text_equal(argv[1], "--version") || text_equal(argv[1], "version")) {
		printf("tacho %s\n", tacho_version());
		return EXIT_SUCCESS;
	}

	bool help = text_equal(argv[1], "--help") || text_equal(argv[1], "-h") ||
		    text_equal(argv[1], "help");

	if (help && argc == 2) {
		print_overview(stdout);
		return EXIT_SUCCESS;
	}

	const struct command *command = find_command(argv[help ? 2 : 1], &err);

	if (!command)
		return fail_usage(&err);
	if (!help)
		return command_run(command, argc - 1, argv + 1);
	command_print_help(command);
	return EXIT_SUCCESS;
}
