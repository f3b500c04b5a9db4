/* Which node's CPUs went to which node's memory, by process and by region. */
#pragma once

#include "analysis/memory/numa/placement.h"
#include "analysis/memory/study.h"

/* Accesses by their two nodes. All zeroes is empty. */
struct traffic {
	struct map cells; /* by traffic_cell() */
	uint64_t samples;
	uint64_t remote;
};

static inline uint64_t traffic_cell(int cpu_node, int memory_node)
{
	return (uint64_t)cpu_node * NODE_LIMIT + (uint64_t)memory_node;
}

/* One variable or mapping of a process. */
struct numa_region {
	struct traffic traffic;
	struct sighting sighting;
};

struct numa_process {
	struct traffic traffic;
	const struct thread *thread;
	struct map regions; /* by study_data_key() */
};

/* An access whose page has yet to be looked up. */
struct numa_access {
	struct sighting sighting;
	const struct thread *thread;
	uint64_t time;
	int cpu_node;
};

/* Set @study and start @placement; leave the rest zero. */
struct numa {
	struct study *study;
	struct placement placement;
	struct VEC_OF(struct numa_access) waiting;
	struct traffic traffic;
	struct map processes; /* by pid */
	uint64_t unplaced;
	struct arena arena;
};

/* Each gives 0 or -ENOMEM. */
int numa_take(struct numa *numa, const struct access *access);
int numa_place_waiting(struct numa *numa);
int numa_report(const struct numa *numa, struct result *result);

void numa_free(struct numa *numa);
