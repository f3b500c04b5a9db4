/* How a machine's memory is laid out: its NUMA nodes, and the size of its cache lines. */
#pragma once

#include <sys/types.h>

#include "base/map.h"
#include "base/text.h"

#define NODE_UNKNOWN (-1)

/* The most that Linux can be built for. */
#define NODE_LIMIT 1024

struct node {
	int number;
	uint64_t total_bytes;
	uint64_t free_bytes;
	char *cpus; /* "0-3,8" */
};

/* All zeroes is a machine of which nothing is known. */
struct nodes {
	struct VEC_OF(struct node) all;
	struct map by_cpu;
	struct map by_block; /* of physical memory */
	uint64_t block_size;
	uint32_t line_size;
};

/* Reads this machine's. One without NUMA has a single node. 0 or -ENOMEM. */
int nodes_read(struct nodes *nodes);

/* Copies @node. 0, -EINVAL or -ENOMEM. */
int nodes_add(struct nodes *nodes, const struct node *node);

/* Each gives NULL or NODE_UNKNOWN if it cannot say. */
const struct node *nodes_find(const struct nodes *nodes, int number);
int node_of_cpu(const struct nodes *nodes, uint32_t cpu);
int node_of_physical(const struct nodes *nodes, uint64_t address);

/* Where pages of a running process are now. 0 or a negative errno; so too for each of @found. */
int nodes_of_pages(pid_t pid, size_t count, const uint64_t *addresses, int *found);

void nodes_free(struct nodes *nodes);
