/* A new file, readable by its owner alone, that takes the place of an earlier one on trial. */
#pragma once

#include "base/destination.h"

struct replacement {
	const char *path;
	struct destination to;
	int fd;
	enum {
		REPLACES_NOTHING,
		REPLACES_FILE,
		REPLACES_NO_NAME, /* it is a device, or creating it failed */
	} kind;
	char aside[64]; /* the earlier file's name during the trial */
	char kept[PATH_MAX + NAME_MAX];
};

/* Looks at @path, and changes nothing. Close it even after a failure. */
int replacement_plan(struct replacement *file, const char *path, struct tacho_error *err);

/* Sets the earlier file aside, and opens the new one. */
int replacement_create(struct replacement *file, struct tacho_error *err);

/*
 * These two end the trial. A copy made after replacement_plan() may call them, and they may come
 * twice. The first makes the earlier file PATH.old, and gives where it is, or NULL.
 */
const char *replacement_keep(struct replacement *file);
void replacement_undo(const struct replacement *file);

void replacement_close(struct replacement *file);
