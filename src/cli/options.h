/* Command-line options. One table per command feeds parsing, help, manual and completion. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <tacho.h>

#include "base/vec.h"
#include "render/text/screen.h"

struct option_spec {
	const char *name;     /* the long name; NULL ends a table */
	char letter;	      /* 0 for none */
	const char *argument; /* its name in the help; NULL for a flag; "[=NAME]" if optional */
	/* Stores @text, which is NULL for a flag, in the field at @offset of the group's struct. */
	int (*set)(void *field, const char *text, struct tacho_error *err);
	size_t offset;
	const char *help; /* NULL hides it: for spellings kept for perf's users */
};

/* A table of options, and where their struct is within the command's arguments. */
struct option_group {
	const char *title; /* NULL ends a list */
	const struct option_spec *options;
	size_t offset;
};

#define for_each_option(group, spec, groups)                                                       \
	for (const struct option_group *(group) = groups; (group)->title; (group)++)               \
		for (const struct option_spec *(spec) = (group)->options; (spec)->name; (spec)++)

static inline bool option_argument_is_optional(const struct option_spec *spec)
{
	return spec->argument && spec->argument[0] == '[';
}

struct option_texts VEC_OF(const char *);

/* Setters, with the type of their field. */
int option_flag(void *field, const char *text, struct tacho_error *err);     /* bool */
int option_text(void *field, const char *text, struct tacho_error *err);     /* const char * */
int option_texts(void *field, const char *text, struct tacho_error *err);    /* option_texts */
int option_positive(void *field, const char *text, struct tacho_error *err); /* uint64_t */
int option_ids(void *field, const char *text, struct tacho_error *err);	     /* struct ids */
int option_seconds(void *field, const char *text, struct tacho_error *err);  /* uint64_t ns */

/* Like option_seconds(), but a plain number is in milliseconds, as perf's are. */
int option_milliseconds(void *field, const char *text, struct tacho_error *err);

#define OPTIONS_WANT_HELP 0

/*
 * @argv starts with the command's name. Gives the index of the first word that is no option,
 * OPTIONS_WANT_HELP for -h and --help, or a negative errno.
 */
int options_parse(const struct option_group *groups, void *arguments, int argc, char **argv,
		  bool stop_at_first_word, struct tacho_error *err);

/* Frees the lists that options_parse() made. */
void options_free(const struct option_group *groups, void *arguments);

/* Neighbouring groups with one title share a heading. */
void options_print_help(const struct option_group *groups, struct screen *screen);
