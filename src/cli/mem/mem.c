/* "tacho mem": hands over to one of its questions. */
#include "base/error.h"
#include "cli/help/commands.h"

extern const struct command mem_misses_command;
extern const struct command mem_numa_command;
extern const struct command mem_record_command;
extern const struct command mem_sharing_command;
extern const struct command mem_stat_command;

/* Each is named "mem " and a word. */
static const struct command *const questions[] = {
	&mem_stat_command, &mem_sharing_command, &mem_misses_command,
	&mem_numa_command, &mem_record_command,	 NULL,
};

static int run(void *unused, char **words)
{
	struct tacho_error err;
	int count = 0;

	if (!words[0]) {
		error_describe(&err, EINVAL, "mem needs a second word, as in 'tacho mem sharing'");
		error_remedy(&err, "'tacho mem --help' lists them");
		return fail_usage(&err);
	}
	while (words[count])
		count++;

	const struct command *question = commands_find(questions, words[0], &err);

	return question ? command_run(question, count, words) : fail_usage(&err);
}

const struct command mem_command = {
	.name = "mem",
	.summary = "which data, in which cache or node?",
	.usage = "COMMAND [OPTIONS]",
	.examples = "tacho mem sharing -- ./program\n"
		    "tacho mem numa --help",
	.groups = (const struct option_group[]){ { NULL } },
	.subcommands = questions,
	.arguments_size = 1,
	.runs_command = true,
	.run = run,
};
