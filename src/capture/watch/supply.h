/* Measures how much CPU was to be had during a run, and who else took it. */
#pragma once

#include <sched.h>

#include "capture/watch/timeline.h"

/* Enough for the largest kernel configuration, 8,192 CPUs. */
#define CPU_SETS 8

struct supply_gauge {
	cpu_set_t allowed[CPU_SETS];
	struct cpu_supply at_start;
};

/* For the CPUs and the cgroup of @pid. What cannot be read stays unknown. */
void supply_start(struct supply_gauge *gauge, pid_t pid);

/* Hands what @gauge owns over to @supply. */
void supply_stop(struct supply_gauge *gauge, struct cpu_supply *supply);
