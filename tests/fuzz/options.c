/* A command line, with a word on each line, through the option table of its command. */
#include "base/cleanup.h"
#include "cli/help/commands.h"
#include "fuzz.h"

#define WORDS_LIMIT 64

/* The lists that a command's own setters make are freed by its run(), which is not called. */
const char *__asan_default_options(void); // NOLINT(bugprone-reserved-identifier)

const char *__asan_default_options(void) // NOLINT(bugprone-reserved-identifier)
{
	return "detect_leaks=0";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *text = fuzz_text(data, size);
	char *words[WORDS_LIMIT + 1] = { NULL }, **argv = words;
	int count = 0;
	struct tacho_error err;

	for (char *rest = text; rest && count < WORDS_LIMIT;)
		words[count++] = strsep(&rest, "\n");

	const struct command *command = commands_find(commands, *argv, &err);

	if (command && command->subcommands && count > 1) {
		command = commands_find(command->subcommands, *++argv, &err);
		count--;
	}
	if (!command || !command->groups)
		return 0;

	auto_free void *arguments = calloc(1, command->arguments_size);

	if (options_parse(command->groups, arguments, count, argv, command->runs_command, &err) >
	    count)
		abort();
	options_free(command->groups, arguments);
	return 0;
}
