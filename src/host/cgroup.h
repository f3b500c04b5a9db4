/* Finding control groups, in either version of the hierarchy. */
#pragma once

#include <limits.h>
#include <sys/types.h>
#include <tacho.h>

/*
 * Opens the directory of the cgroup called @name in the hierarchy that perf events follow.
 * @name may also be the directory's full path. A descriptor, or a negative errno.
 */
int cgroup_open(const char *name, struct tacho_error *err);

struct cgroup_place {
	char path[PATH_MAX];
	size_t mount_length; /* its ancestors' paths are prefixes, down to this length */
};

/* The directory of the cgroup that limits the CPU time of @pid. 0 or a negative errno. */
int cgroup_of_cpu(pid_t pid, struct cgroup_place *place);
