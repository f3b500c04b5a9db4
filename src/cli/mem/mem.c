/* "tacho mem": hands over to one of its questions. */
#include "base/error.h"
#include "base/nearest.h"
#include "base/text.h"
#include "cli/command.h"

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
	struct nearest nearest = { .typed = words[0] ?: "" };
	struct tacho_error err;
	int count = 0;

	while (words[count])
		count++;
	for (size_t i = 0; count && questions[i]; i++) {
		const char *word = text_after(questions[i]->name, "mem ");

		if (text_equal(word, words[0]))
			return command_run(questions[i], count, words);
		nearest_offer(&nearest, word);
	}
	if (count)
		error_describe(&err, EINVAL, "unknown command 'mem %s'", words[0]);
	else
		error_describe(&err, EINVAL, "mem needs a second word, as in 'tacho mem sharing'");
	nearest_remedy(&nearest, "mem ", "'tacho mem --help' lists them", &err);
	return fail_usage(&err);
}

const struct command mem_command = {
	.name = "mem",
	.summary = "which data, in which cache or node?",
	.usage = "stat ...      what are the hit rates and the memory bandwidth?\n"
		 "sharing ...   which cache lines do threads fight over?\n"
		 "misses ...    which code and data miss the caches?\n"
		 "numa ...      who reaches into another node's memory?\n"
		 "record ...    keeps the accesses in a file, for -i",
	.examples = "tacho mem sharing -- ./program\n"
		    "tacho mem numa --help",
	.groups = (const struct option_group[]){ { NULL } },
	.subcommands = questions,
	.arguments_size = 1,
	.runs_command = true,
	.run = run,
};
