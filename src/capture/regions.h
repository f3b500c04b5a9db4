/* Collecting the regions of a launched program that uses libtacho's markers. */
#pragma once

#include <tacho.h>

#include "result/result.h"
#include "target/companion.h"

/* All zeroes collects nothing. */
struct regions {
	char *directory;
	int fd; /* of the directory, which the owner of $TMPDIR could swap for a link */
	struct janitor janitor;
};

/*
 * Call it before target_open(), as it sets variables that the command is to inherit. @events is
 * NULL to leave the choice to the program. Without a temporary directory it collects nothing.
 */
void regions_expect(struct regions *regions, const char *events);

/* Adds the rows and notes of every process that has ended since the last call. */
void regions_collect(const struct regions *regions, struct result *result);

void regions_free(struct regions *regions);

/* Adds the "counters" and "notes" of the JSON result that can be read from @fd. */
int regions_read(int fd, struct result *result, struct tacho_error *err);
