/* The threads or CPUs that a target covers at this moment. */
#pragma once

#include "target/target.h"

struct sites VEC_OF(struct target_site);

/* Fails, naming it, unless every process and thread in @spec is alive. */
int sites_check_tasks(const struct target_spec *spec, struct tacho_error *err);

/* Whether all of them have ended. */
bool sites_tasks_ended(const struct target_spec *spec);

/* Each lists its sites in @sites, which must be empty, in order of thread id or CPU. */
int sites_of_tasks(const struct target_spec *spec, struct sites *sites, struct tacho_error *err);
int sites_of_cpus(const struct target_spec *spec, int cgroup_fd, struct sites *sites,
		  struct tacho_error *err);

/* Whether @now has a thread that @before lacks. */
bool sites_gained_thread(const struct sites *before, const struct sites *now);
