/* Where in the user's own code the samples of a hot group come from. */
#pragma once

#include "analysis/diagnose/hot_groups.h"

struct hot_choice {
	const struct hot_group *group; /* or NULL for */
	const struct module *module;   /* all the groups that are one function of this */
};

bool hot_choice_has(struct hot_choice choice, const struct hot_group *group);

/*
 * Adds two tables to @finding, with shares of the chosen samples; and "needs_stacks", if whole
 * stacks would say much more. 0 or -ENOMEM.
 *
 *	"callers"  symbol, file, line, percent; and "calls", the library's function called there
 *	"path"     symbol, percent: with @whole_stacks, the heaviest chain of calls from the outside
 */
int hot_callers_add(const struct hot_groups *groups, struct hot_choice choice, bool whole_stacks,
		    struct row *finding);
