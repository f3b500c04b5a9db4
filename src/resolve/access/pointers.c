#include "resolve/access/pointers.h"

#include <errno.h>

/* How many sightings in a row must agree. */
#define STEADY_SIGHTINGS 2

struct pointer {
	uint64_t value;
	uint64_t sightings;
};

int seen_pointers_add(struct seen_pointers *seen, uint64_t key, uint64_t value)
{
	struct map_entry *entry = map_put(&seen->by_key, key);

	if (entry && !entry->pointer)
		entry->pointer = arena_alloc(&seen->arena, sizeof(struct pointer));

	struct pointer *pointer = entry ? entry->pointer : NULL;

	if (!pointer)
		return -ENOMEM;
	*pointer = (struct pointer){ value, pointer->value == value ? pointer->sightings + 1 : 1 };
	return 0;
}

bool seen_pointers_find(const struct seen_pointers *seen, uint64_t key, uint64_t *value)
{
	const struct pointer *pointer = map_pointer(&seen->by_key, key);

	if (!pointer || pointer->sightings < STEADY_SIGHTINGS)
		return false;
	*value = pointer->value;
	return true;
}

void seen_pointers_free(struct seen_pointers *seen)
{
	map_free(&seen->by_key);
	arena_free(&seen->arena);
}
