/* The CPU time that a target's tasks, and the children that they wait for, use during a run. */
#pragma once

#include "target/target.h"

struct cpu_time {
	uint64_t user_ns;
	uint64_t kernel_ns;
};

/* All zeroes has measured nothing. */
struct spent {
	struct cpu_time time; /* as of the last look at which no task that was named had gone */
	struct VEC_OF(struct spender) tasks;
};

/* Takes the readings that the run starts from. */
void spent_start(struct spent *spent, const struct target *target);

/* procfs forgets a task once it is reaped, so look now and then. */
void spent_look(struct spent *spent);

void spent_free(struct spent *spent);
