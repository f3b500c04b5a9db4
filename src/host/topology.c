#include "host/topology.h"

#include "base/cleanup.h"
#include "host/files.h"

static int read_id(int cpu, const char *name)
{
	int64_t id = 0;

	host_read_number(&id, HOST_SYS, "devices/system/cpu/cpu%d/topology/%s", cpu, name);
	return id < 0 ? 0 : (int)id;
}

static int find_node(int cpu)
{
	auto_vec struct ids nodes = { 0 };

	host_read_ids(&nodes, HOST_SYS, "devices/system/node/online");
	vec_for_each(node, &nodes) {
		auto_vec struct ids cpus = { 0 };

		host_read_ids(&cpus, HOST_SYS, "devices/system/node/node%d/cpulist", *node);
		if (ids_contain(&cpus, cpu))
			return *node;
	}
	return 0;
}

struct cpu_place topology_place(int cpu)
{
	return (struct cpu_place){ .socket = read_id(cpu, "physical_package_id"),
				   .die = read_id(cpu, "die_id"),
				   .core = read_id(cpu, "core_id"),
				   .node = find_node(cpu) };
}

void topology_siblings(int cpu, struct ids *siblings)
{
	host_read_ids(siblings, HOST_SYS, "devices/system/cpu/cpu%d/topology/thread_siblings_list",
		      cpu);
}
