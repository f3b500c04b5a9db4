/* Where a CPU is in the machine. */
#pragma once

/* Each is 0 where the kernel does not say. */
struct cpu_place {
	int socket;
	int die;  /* within the socket */
	int core; /* within the die */
	int node;
};

/* Only an online CPU has a place. */
struct cpu_place topology_place(int cpu);
