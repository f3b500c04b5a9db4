/*
 * Debug information may name any path as a source file. If another user wrote it, or chose it with
 * a recording, a report must not show them, or whoever it is passed to, the reader's own secrets.
 */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* Who stands behind a path. */
struct source_claim {
	const struct stat *debug_file;
	const struct stat *recording; /* or NULL */
	bool packed;		      /* the debug file came with the recording, from anyone */
};

/*
 * Opens @path if it is a regular file that fits @claim. For each other user behind it, the file
 * must be theirs, or be source code by its name and readable by them. A descriptor, or a negative
 * errno: -EPERM if it does not fit.
 */
int source_open_claimed(const char *path, const struct source_claim *claim);
