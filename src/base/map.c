#include "base/map.h"

#include <stdlib.h>

#define FIRST_CAP 16

/* Where @key is, or the free entry where it belongs. The table is never full. */
static inline struct map_entry *probe(const struct map *map, uint64_t key)
{
	size_t mask = map->cap - 1;
	size_t i = hash_u64(key) & mask;

	while (map->entries[i].key != key && map->entries[i].key != 0)
		i = (i + 1) & mask;
	return &map->entries[i];
}

static bool grow(struct map *map)
{
	struct map larger = *map;

	larger.cap = map->cap ? map->cap * 2 : FIRST_CAP;
	larger.entries = calloc(larger.cap, sizeof(*larger.entries));
	if (!larger.entries)
		return false;
	for (size_t i = 0; i < map->cap; i++)
		if (map->entries[i].key)
			*probe(&larger, map->entries[i].key) = map->entries[i];
	free(map->entries);
	*map = larger;
	return true;
}

struct map_entry *map_find(const struct map *map, uint64_t key)
{
	if (key == 0)
		return map->has_zero ? (struct map_entry *)&map->zero : NULL;
	if (map->cap == 0)
		return NULL;

	struct map_entry *entry = probe(map, key);

	return entry->key ? entry : NULL;
}

struct map_entry *map_put(struct map *map, uint64_t key)
{
	struct map_entry *entry = map_find(map, key);

	if (entry)
		return entry;
	if (key == 0) {
		map->has_zero = true;
		entry = &map->zero;
	} else {
		if (map->len >= map->cap / 4 * 3 && !grow(map))
			return NULL;
		entry = probe(map, key);
	}
	*entry = (struct map_entry){ .key = key };
	map->len++;
	return entry;
}

void map_remove(struct map *map, uint64_t key)
{
	struct map_entry *entry = map_find(map, key);

	if (!entry)
		return;
	map->len--;
	if (key == 0) {
		map->has_zero = false;
		return;
	}

	/* Close the hole with each later entry whose probe passed over it. */
	size_t mask = map->cap - 1;
	size_t hole = (size_t)(entry - map->entries);

	for (size_t i = (hole + 1) & mask; map->entries[i].key; i = (i + 1) & mask) {
		size_t home = hash_u64(map->entries[i].key) & mask;

		if (((i - home) & mask) >= ((i - hole) & mask)) {
			map->entries[hole] = map->entries[i];
			hole = i;
		}
	}
	map->entries[hole].key = 0;
}

void map_free(struct map *map)
{
	free(map->entries);
	*map = (struct map){ 0 };
}

struct map_entry *map_next(const struct map *map, const struct map_entry *previous)
{
	if (previous == &map->zero)
		return NULL;
	for (size_t i = previous ? (size_t)(previous - map->entries) + 1 : 0; i < map->cap; i++)
		if (map->entries[i].key)
			return &map->entries[i];
	return map_find(map, 0);
}
