#include "analysis/memory/numa/numa.h"

static int add_traffic(struct traffic *traffic, int cpu_node, int memory_node)
{
	struct map_entry *cell = map_put(&traffic->cells, traffic_cell(cpu_node, memory_node));

	if (!cell)
		return -ENOMEM;
	cell->number++;
	traffic->samples++;
	traffic->remote += cpu_node != memory_node;
	return 0;
}

static void *find_or_make(struct numa *numa, struct map *map, uint64_t key, size_t size)
{
	struct map_entry *entry = map_put(map, key);

	if (entry && !entry->pointer && !(entry->pointer = arena_alloc(&numa->arena, size))) {
		map_remove(map, key);
		return NULL;
	}
	return entry ? entry->pointer : NULL;
}

static int account(struct numa *numa, const struct numa_access *access, int node)
{
	if (node == NODE_UNKNOWN) {
		numa->unplaced++;
		return 0;
	}

	const struct thread *thread = access->thread;
	struct numa_process *process =
		find_or_make(numa, &numa->processes, (uint32_t)thread->pid, sizeof(*process));
	struct numa_region *region =
		process ? find_or_make(numa, &process->regions,
				       study_data_key(numa->study, &access->sighting),
				       sizeof(*region)) :
			  NULL;

	if (!region)
		return -ENOMEM;
	if (!process->thread || thread->tid == thread->pid)
		process->thread = thread;
	if (!region->sighting.site ||
	    access->sighting.site->accesses > region->sighting.site->accesses)
		region->sighting = access->sighting;
	return add_traffic(&numa->traffic, access->cpu_node, node)	      ?:
		       add_traffic(&process->traffic, access->cpu_node, node) ?:
		       add_traffic(&region->traffic, access->cpu_node, node);
}

static int account_by_page(struct numa *numa, const struct numa_access *access)
{
	return account(numa, access,
		       placement_find(&numa->placement, access->thread->pid,
				      access->sighting.address, access->time));
}

int numa_take(struct numa *numa, const struct access *access)
{
	const struct nodes *nodes = &numa->study->nodes;
	struct numa_access one = { .thread = access->thread,
				   .time = access->time,
				   .cpu_node = study_cpu_node(numa->study, access) };

	if (!(access->fields & HAS_ADDRESS))
		return 0;
	if (study_sight(numa->study, access, &one.sighting) < 0)
		return -ENOMEM;
	if (nodes->all.len == 1 || one.cpu_node == NODE_UNKNOWN)
		return account(numa, &one, one.cpu_node);
	if ((access->fields & HAS_PHYSICAL) && nodes->block_size)
		return account(numa, &one, node_of_physical(nodes, access->physical));
	return numa->study->options.live ? vec_push(&numa->waiting, one) :
					   account_by_page(numa, &one);
}

static int compare_accesses(const void *left, const void *right)
{
	const struct numa_access *a = left, *b = right;

	return compare_numbers(a->thread->pid, b->thread->pid) ?:
		       compare_numbers(a->sighting.address, b->sighting.address);
}

/* Pages move, so each is asked about again whenever it has been sampled. */
int numa_place_waiting(struct numa *numa)
{
	auto_vec struct VEC_OF(uint64_t) pages = { 0 };
	const struct numa_access *end =
		numa->waiting.len ? numa->waiting.at + numa->waiting.len : NULL;
	uint64_t since = UINT64_MAX;
	int status = 0;

	vec_sort(&numa->waiting, compare_accesses);
	vec_for_each(access, &numa->waiting) {
		uint64_t page = access->sighting.address & ~(numa->placement.page_size - 1);

		since = min_of(since, access->time);
		if ((!pages.len || pages.at[pages.len - 1] != page) && vec_push(&pages, page) < 0)
			return -ENOMEM;
		if (access + 1 < end && access[1].thread->pid == access->thread->pid)
			continue;
		if (placement_ask(&numa->placement, access->thread->pid, pages.at, pages.len,
				  since) < 0)
			return -ENOMEM;
		pages.len = 0;
		since = UINT64_MAX;
	}
	vec_for_each(access, &numa->waiting)
		status = status ?: account_by_page(numa, access);
	numa->waiting.len = 0;
	return status;
}

void numa_free(struct numa *numa)
{
	map_for_each(entry, &numa->processes) {
		struct numa_process *process = entry->pointer;

		map_for_each(region, &process->regions)
			map_free(&((struct numa_region *)region->pointer)->traffic.cells);
		map_free(&process->regions);
		map_free(&process->traffic.cells);
	}
	map_free(&numa->processes);
	map_free(&numa->traffic.cells);
	vec_free(&numa->waiting);
	placement_free(&numa->placement);
	arena_free(&numa->arena);
}
