/* What to type in place of a command or an option of perf or toplev that tacho lacks. */
#pragma once

#include <stdbool.h>
#include <tacho.h>

/* Each sets the remedy in @err, if it has one to give. */

/* @parent is empty, or the word before @word and a space. */
bool spellings_explain_command(const char *parent, const char *word, struct tacho_error *err);

bool spellings_explain_option(const char *command, const char *dashes, const char *name,
			      struct tacho_error *err);
