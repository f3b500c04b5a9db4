/* Where a CPU is in the machine. */
#pragma once

#include "base/text.h"

/* Each is 0 where the kernel does not say. */
struct cpu_place {
	int socket;
	int die;  /* within the socket */
	int core; /* within the die */
	int node;
};

/* Only an online CPU has a place. */
struct cpu_place topology_place(int cpu);

/* Adds the CPUs that share a core with @cpu, and itself, to @siblings. */
void topology_siblings(int cpu, struct ids *siblings);
