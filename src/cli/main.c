#include <locale.h>

#include "base/text.h"
#include "cli/help/commands.h"
#include "cli/help/help.h"

int main(int argc, char **argv)
{
	static char stderr_buffer[BUFSIZ];
	struct tacho_error err;

	/* For the widths of characters. Output is UTF-8, and numbers never follow the locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
	/* Reports go there, and unbuffered they would take a write for each character. */
	setvbuf(stderr, stderr_buffer, _IOLBF, sizeof(stderr_buffer));

	if (argc < 2) {
		help_print_overview(stderr);
		return EXIT_USAGE;
	}
	if (text_equal(argv[1], "--version") || text_equal(argv[1], "version")) {
		printf("tacho %s\n", tacho_version());
		return EXIT_SUCCESS;
	}

	bool help = text_equal(argv[1], "--help") || text_equal(argv[1], "-h");
	const struct command *command = commands_find(commands, help ? "help" : argv[1], &err);

	return command ? command_run(command, argc - 1, argv + 1) : fail_usage(&err);
}
