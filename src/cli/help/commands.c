#include "cli/help/commands.h"

#include "base/error.h"
#include "base/nearest.h"
#include "base/text.h"
#include "cli/help/spellings.h"

extern const struct command annotate_command;
extern const struct command completion_command;
extern const struct command diagnose_command;
extern const struct command diff_command;
extern const struct command doctor_command;
extern const struct command help_command;
extern const struct command list_command;
extern const struct command mem_command;
extern const struct command pack_command;
extern const struct command record_command;
extern const struct command report_command;
extern const struct command script_command;
extern const struct command serve_command;
extern const struct command stat_command;
extern const struct command tables_command;
extern const struct command top_command;
extern const struct command topdown_command;

const struct command *const commands[] = {
	&diagnose_command,   &stat_command,   &topdown_command,
	&record_command,     &report_command, &annotate_command,
	&top_command,	     &script_command, &diff_command,
	&pack_command,	     &mem_command,    &serve_command,
	&doctor_command,     &list_command,   &tables_command,
	&completion_command, &help_command,   NULL,
};

const struct command *commands_find(const struct command *const *list, const char *word,
				    struct tacho_error *err)
{
	struct nearest nearest = { .typed = word };
	char parent[32], see_also[80];

	/* Empty, or the word before @word and a space. */
	snprintf(parent, sizeof(parent), "%.*s", (int)(command_word(list[0]) - list[0]->name),
		 list[0]->name);
	for (const struct command *const *command = list; *command; command++) {
		if (text_equal(word, command_word(*command)))
			return *command;
		nearest_offer(&nearest, command_word(*command));
	}
	if (list == commands) {
		nearest_offer(&nearest, "--help");
		nearest_offer(&nearest, "--version");
	}
	snprintf(see_also, sizeof(see_also), "'tacho %s--help' lists the commands", parent);
	error_describe(err, EINVAL, "unknown %s '%s%s'", word[0] == '-' ? "option" : "command",
		       parent, word);
	if (!spellings_explain_command(parent, word, err))
		nearest_remedy(&nearest, parent, see_also, err);
	return NULL;
}
