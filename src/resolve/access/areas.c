#include "resolve/access/areas.h"

#include "base/text.h"
#include "symbol/types/data.h"

/* A program's data follows its code within this many mappings. */
#define SEGMENT_LIMIT 6

#define KERNEL_HALF (UINT64_C(1) << 63)

/* The variables in @mapping are those of the nearest code before it, if any. */
static void find_binary(struct area *area, const struct maps *maps, const struct mapping *mapping)
{
	size_t index = (size_t)(mapping - maps->at);

	for (size_t back = 0; back <= min_of(index, (size_t)SEGMENT_LIMIT); back++) {
		const struct mapping *code = mapping - back;
		uint64_t linked;

		if (!code->module)
			continue;
		if (data_link_address(code->module->binary, code->place, code->end - code->start,
				      &linked)) {
			area->binary = code->module->binary;
			area->bias = code->start - linked;
		}
		return;
	}
}

static void describe(struct area *area, const struct mapping *mapping)
{
	area->name = text_equal(mapping->path, "//anon") ? "[anonymous]" : mapping->path;
	area->start = mapping->start;
	area->shared = mapping->shared && mapping->inode;
	if (!area->shared)
		return;
	area->space = hash_combine(mapping->device, mapping->inode);
	area->origin = mapping->start - mapping->offset;
	if (text_after(mapping->path, "/dev/zero"))
		area->name = "[shared anonymous]";
}

const struct area *areas_find(struct areas *areas, const struct access *access)
{
	const struct maps *maps = access->thread->maps;
	bool in_kernel = access->address & KERNEL_HALF;
	int32_t pid = in_kernel ? -1 : access->thread->pid;
	const struct mapping *data = in_kernel ? NULL : maps_find(maps, access->address);
	/* A recording without maps of data can still name the variables of the code itself. */
	const struct mapping *near = data || in_kernel ? data : maps_find(maps, access->ip);
	uint64_t key = (uint64_t)(uint32_t)pid << 1 | !data;

	if (near)
		key = hash_combine(hash_combine(key, near->start) ^ (uintptr_t)near->path,
				   near->inode);

	struct map_entry *entry = map_put(&areas->known, key);
	struct area *area = entry ? entry->pointer : NULL;

	if (entry && !area && (area = arena_alloc(&areas->arena, sizeof(*area)))) {
		*area = (struct area){ pid, in_kernel ? "[kernel]" : NULL, .space = (uint32_t)pid };
		if (data)
			describe(area, data);
		if (near)
			find_binary(area, maps, near);
		entry->pointer = area;
	}
	if (area && data)
		area->end = max_of(area->end, data->end);
	return area;
}

void areas_free(struct areas *areas)
{
	map_free(&areas->known);
	arena_free(&areas->arena);
}
