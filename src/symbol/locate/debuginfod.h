/*
 * Fetching by build id from the servers in DEBUGINFOD_URLS. This is the only way to the network:
 * tacho does not use libdwfl, which would fetch by itself.
 */
#pragma once

#include "symbol/elf/build_id.h"

enum debuginfod_kind {
	DEBUGINFOD_EXECUTABLE,
	DEBUGINFOD_DEBUG_FILE
};

/* A descriptor of the file in the user's cache, or a negative errno. */
int debuginfod_open(enum debuginfod_kind kind, const struct build_id *id);

/* What to say when that gives -ELIBACC. The static executable has its own of both. */
extern const struct debuginfod_absence {
	const char *cause;
	const char *remedy;
} debuginfod_absence;
