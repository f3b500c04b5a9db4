/* The kernel's tracepoints, as tracefs lists them. */
#pragma once

#include <stdint.h>
#include <sys/types.h>
#include <tacho.h>

#include "base/arena.h"
#include "base/vec.h"

struct tracepoint {
	const char *name; /* "sched:sched_switch" */
	uint64_t id;
};

struct tracepoints VEC_OF(struct tracepoint);

/*
 * Adds those that match the two shell patterns, sorted, with their names in @arena. -ENODEV or
 * -EACCES if tracefs cannot be read.
 */
int tracepoints_find(const char *system, const char *event, struct arena *arena,
		     struct tracepoints *found, struct tacho_error *err);

/* A file of "system:event", or of all for ":", as host_read_all() gives it. */
ssize_t tracepoints_read(const char *name, const char *file, char **text);
