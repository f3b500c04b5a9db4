/* Counting each cgroup apart, as they come and go. */
#pragma once

#include "analysis/live/board.h"
#include "analysis/live/sensor.h"
#include "capture/counting.h"

struct cgroups_options {
	/* A shell pattern for their paths. "" is for those that have processes and no children. */
	const char *pattern;
	size_t limit;
};

struct cgroups;

/* Fails if there is no hierarchy, or the kernel will not count a cgroup for this user. */
int cgroups_open(struct target *target, const struct cgroups_options *options,
		 struct cgroups **opened, struct tacho_error *err);
void cgroups_free(struct cgroups *cgroups);

/* Adds an interval to the latest amounts of their parts of @board. */
int cgroups_read(struct cgroups *cgroups, struct tacho_error *err);

/* Between ticks: gives new cgroups a part of @board, and takes it from those that have gone. */
int cgroups_follow(struct cgroups *cgroups, struct board *board);
