/*
 * Where a file is to be written. All that tacho creates, renames or removes at a path that the
 * user gave goes through here, so that a link which another user planted anywhere along the path
 * leads nowhere. Once found, a destination stays the same however its path changes.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>
#include <tacho.h>

#include "base/cleanup.h"

/* Use it with the *at() calls, and follow no link at @name. */
struct destination {
	int directory; /* opened with O_PATH, or negative */
	char name[NAME_MAX + 1];
};

#define DESTINATION_NONE ((struct destination){ .directory = -1 })

enum destination_flags {
	DESTINATION_FOLLOW = 1,	      /* a trusted link at the end stands for its target */
	DESTINATION_MAKE_PARENTS = 2, /* as mkdir -p */
};

/*
 * Walks to the last component of @path, which need not exist. It follows the links of trusted
 * users, and another user's only to a directory of that user's. 0 or a negative errno.
 */
int destination_find(struct destination *destination, const char *path, unsigned int flags,
		     struct tacho_error *err);

void destination_close(struct destination *destination);
#define auto_destination auto_call(destination_close)

/* Creates an empty file of a new @name beside @destination. A descriptor, or a negative errno. */
int destination_create_beside(const struct destination *destination, mode_t mode,
			      char name[NAME_MAX + 1]);

/* Removes the file that file_open_output() created for @path. */
void destination_remove(const char *path);

/* Removes @path with all that is in it. Links in it go, and not their targets. */
void destination_remove_tree(const char *path);

/* A file that appears whole or not at all. */
struct draft {
	int fd;
	const char *path;
	struct destination destination;
	char name[NAME_MAX + 1]; /* "" once it is in place */
};

/* Start with all zeroes. Refuses a @path at which there is anything but a regular file. */
int draft_open(struct draft *draft, const char *path, mode_t mode, struct tacho_error *err);
int draft_commit(struct draft *draft, struct tacho_error *err);

/* Removes it unless it was committed. */
void draft_close(struct draft *draft);
#define auto_draft auto_call(draft_close)
