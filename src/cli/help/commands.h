/* The list of commands. */
#pragma once

#include "cli/command.h"

/* In the order of the overview; ends in NULL. */
extern const struct command *const commands[];

/* The command of @list whose name ends in @word; or NULL, with what may be meant in @err. */
const struct command *commands_find(const struct command *const *list, const char *word,
				    struct tacho_error *err);
