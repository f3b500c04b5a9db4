/* "tacho completion". */
#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/help/complete.h"

/* The text of a file of completion/, or NULL. */
const char *completion_file(const char *name);

struct arguments {
	bool next;
};

static const struct option_spec options[] = {
	{ "next", 0, NULL, option_flag, offsetof(struct arguments, next),
	  "for the scripts: print what the last WORD may become" },
	{ NULL },
};

static int print_script(char **words, struct tacho_error *err)
{
	char name[32];

	snprintf(name, sizeof(name), "tacho.%s", words[0] ? text_basename(words[0]) : "");

	const char *script = completion_file(name);

	if (!script || words[1])
		return error_set(err, EINVAL, "name one shell: bash, zsh or fish");
	fputs(script, stdout);
	return 0;
}

static int run(void *parsed, char **words)
{
	const struct arguments *arguments = parsed;
	struct tacho_error err;

	if (arguments->next)
		complete_line(words, stdout);
	else if (print_script(words, &err) < 0)
		return fail_usage(&err);
	if (fflush(stdout) == 0 && !ferror(stdout))
		return EXIT_SUCCESS;
	error_describe_system(&err, errno, "cannot write the completion");
	return fail(&err);
}

const struct command completion_command = {
	.name = "completion",
	.summary = "prints the script with which bash, zsh or fish completes tacho",
	.usage = "SHELL\n"
		 "--next -- WORD...",
	.examples = "source <(tacho completion bash)\n"
		    "tacho completion fish > ~/.config/fish/completions/tacho.fish",
	.groups = (const struct option_group[]){ { "Options", options, 0 }, { NULL } },
	.arguments_size = sizeof(struct arguments),
	.run = run,
};
