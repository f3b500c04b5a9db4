/* Measures how much CPU was to be had during a run, and who else took it. */
#pragma once

#include <sched.h>

#include "base/text.h"
#include "capture/watch/timeline.h"

/* Enough for the largest kernel configuration, 8,192 CPUs. */
#define CPU_SETS 8

struct supply_gauge {
	cpu_set_t allowed[CPU_SETS];
	size_t most_runnable;
	char *stat_at_start; /* the text of /proc/stat */
	struct cpu_supply at_start;
};

/* For the CPUs and the cgroup of thread @tid. What cannot be read stays unknown. */
void supply_start(struct supply_gauge *gauge, pid_t tid);

/*
 * A program may be moved after its start, as by taskset. The CPUs and the cgroup that count are
 * those of its @runnable threads when there were the most.
 */
void supply_follow(struct supply_gauge *gauge, const struct ids *runnable);

void supply_stop(struct supply_gauge *gauge, struct cpu_supply *supply);
void supply_free(struct supply_gauge *gauge);
