#include "host/nodes.h"

#include <sys/syscall.h>

#include "base/cleanup.h"
#include "host/files.h"

#define NODE_DIRECTORY "devices/system/node"

/* From lines such as "Node 0 MemTotal:  8000 kB". */
static uint64_t bytes_of(const char *meminfo, const char *key)
{
	const char *line = meminfo ? strstr(meminfo, key) : NULL;

	return line ? strtoull(line + strlen(key), NULL, 10) << 10 : 0;
}

static int read_node(struct nodes *nodes, int number, const char *cpus_path)
{
	auto_free char *cpus = NULL;
	auto_free char *meminfo = NULL;

	if (host_read_all(&cpus, HOST_SYS, "%s", cpus_path) < 0)
		return 0;
	cpus[strcspn(cpus, "\n")] = '\0';
	host_read_all(&meminfo, HOST_SYS, NODE_DIRECTORY "/node%d/meminfo", number);

	struct node node = { number, bytes_of(meminfo, "MemTotal:"), bytes_of(meminfo, "MemFree:"),
			     cpus };

	return nodes_add(nodes, &node) == -ENOMEM ? -ENOMEM : 0;
}

int nodes_read(struct nodes *nodes)
{
	auto_vec struct ids online = { 0 };
	int64_t line_size;
	char path[64];

	if (host_read_number(&line_size, HOST_SYS,
			     "devices/system/cpu/cpu0/cache/index0/coherency_line_size") == 0)
		nodes->line_size = (uint32_t)line_size;
	if (host_read_ids(&online, HOST_SYS, NODE_DIRECTORY "/online") < 0)
		return read_node(nodes, 0, "devices/system/cpu/online");
	vec_for_each(number, &online) {
		snprintf(path, sizeof(path), NODE_DIRECTORY "/node%d/cpulist", *number);
		if (read_node(nodes, *number, path) < 0)
			return -ENOMEM;
	}
	return 0;
}

int nodes_add(struct nodes *nodes, const struct node *node)
{
	auto_vec struct ids cpus = { 0 };
	struct node copy = *node;

	if (node->number < 0 || node->number >= NODE_LIMIT || nodes_find(nodes, node->number) ||
	    (node->cpus[0] && text_to_ids(node->cpus, &cpus) < 0))
		return -EINVAL;
	vec_for_each(cpu, &cpus) {
		struct map_entry *entry = map_put(&nodes->by_cpu, (uint64_t)*cpu);

		if (!entry)
			return -ENOMEM;
		entry->number = (uint64_t)node->number;
	}
	if (vec_reserve(&nodes->all, nodes->all.len + 1) < 0 || !(copy.cpus = strdup(node->cpus)))
		return -ENOMEM;
	return vec_push(&nodes->all, copy);
}

const struct node *nodes_find(const struct nodes *nodes, int number)
{
	vec_for_each(node, &nodes->all)
		if (node->number == number)
			return node;
	return NULL;
}

static int node_in(const struct map *map, uint64_t key)
{
	const struct map_entry *entry = map_find(map, key);

	return entry ? (int)entry->number : NODE_UNKNOWN;
}

int node_of_cpu(const struct nodes *nodes, uint32_t cpu)
{
	return node_in(&nodes->by_cpu, cpu);
}

int node_of_physical(const struct nodes *nodes, uint64_t address)
{
	return nodes->block_size ? node_in(&nodes->by_block, address / nodes->block_size) :
				   NODE_UNKNOWN;
}

int nodes_of_pages(pid_t pid, size_t count, const uint64_t *addresses, int *found)
{
	/* With no nodes to move them to, it only reports. */
	return syscall(SYS_move_pages, pid, count, addresses, NULL, found, 0) < 0 ? -errno : 0;
}

void nodes_free(struct nodes *nodes)
{
	vec_for_each(node, &nodes->all)
		free(node->cpus);
	vec_free(&nodes->all);
	map_free(&nodes->by_cpu);
	map_free(&nodes->by_block);
}
