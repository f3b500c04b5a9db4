/* A subcommand: options in, wiring, exit status out. */
#pragma once

#include "cli/options.h"

enum exit_status {
	EXIT_USAGE = 2,
	EXIT_TACHO_FAILED = 125,
};

struct command {
	const char *name;
	const char *summary;  /* the question it answers */
	const char *usage;    /* its forms after "tacho NAME", one to a line */
	const char *examples; /* whole lines */
	const struct option_group *groups;
	const struct command *const *subcommands; /* each named "NAME WORD"; ends in NULL */
	size_t arguments_size; /* the struct that the options fill, which starts zeroed */
	bool runs_command;     /* options end at the first other word */
	/* @words are the arguments after the options, ending in NULL. Gives the exit status. */
	int (*run)(void *arguments, char **words); /* NULL if the command above it does the work */
};

/* The last word of its name. */
const char *command_word(const struct command *command);

/* Each prints the message and the remedy to standard error, and gives the exit status. */
int fail_usage(const struct tacho_error *err);
int fail(const struct tacho_error *err);

/* fail_usage() for options that do not go together, as @message says. */
int fail_conflict(const char *message);

/* @argv starts with the command's name. Gives the exit status. */
int command_run(const struct command *command, int argc, char **argv);

void command_print_help(const struct command *command);

/* A section with the summary of each command of @list, which ends in NULL. */
void command_print_list(const struct command *const *list, struct screen *screen);
