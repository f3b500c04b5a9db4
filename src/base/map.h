/*
 * The hash map: 64-bit keys, and for each a number or a pointer. All zeroes is an empty map.
 * For wider keys see intern.h. Adding or removing a key moves the entries.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_entry {
	uint64_t key;
	union {
		uint64_t number;
		void *pointer;
	};
};

struct map {
	struct map_entry *entries; /* key 0 marks a free one */
	size_t cap;		   /* 0 or a power of two */
	size_t len;
	struct map_entry zero; /* so key 0 itself lives here */
	bool has_zero;
};

/* The entry of @key, or NULL. */
struct map_entry *map_find(const struct map *map, uint64_t key);

/* The entry of @key, added with a zero value if it is new. NULL when out of memory. */
struct map_entry *map_put(struct map *map, uint64_t key);

void map_remove(struct map *map, uint64_t key);

/* Frees the table, not what its values point to, and leaves the map empty. */
void map_free(struct map *map);

/* The entry after @previous, or the first for NULL, in no particular order. */
struct map_entry *map_next(const struct map *map, const struct map_entry *previous);

#define map_for_each(entry, map)                                                                   \
	for (struct map_entry * (entry) = map_next(map, NULL); (entry);                            \
	     (entry) = map_next(map, entry))

/* The pointer stored for @key, or NULL. */
static inline void *map_pointer(const struct map *map, uint64_t key)
{
	const struct map_entry *entry = map_find(map, key);

	return entry ? entry->pointer : NULL;
}

/* Spreads every bit of @x over the result (the SplitMix64 finaliser). */
static inline uint64_t hash_u64(uint64_t x)
{
	x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
	x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
	return x ^ (x >> 31);
}

/* One key for two numbers. Two pairs share it by a chance of 2^-64. */
static inline uint64_t hash_combine(uint64_t a, uint64_t b)
{
	return hash_u64(hash_u64(a + 1) + b);
}
