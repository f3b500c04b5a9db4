#include "base/intern.h"

#include <errno.h>
#include <string.h>

static uint64_t hash_bytes(const unsigned char *bytes, size_t size)
{
	uint64_t hash = size;
	uint64_t word;

	for (; size >= sizeof(word); bytes += sizeof(word), size -= sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		hash = hash_u64(hash ^ word);
	}
	for (word = 0; size; size--)
		word = word << 8 | *bytes++;
	return hash ^ word;
}

/* Bytes whose hash is taken use the next free key. Leaves that key in @key. */
static int64_t look_up(const struct intern *table, const void *bytes, size_t size, uint64_t *key)
{
	const struct map_entry *entry;

	for (*key = hash_bytes(bytes, size); (entry = map_find(&table->by_hash, *key));
	     *key = hash_u64(*key + 1)) {
		const struct interned *item = &table->items.at[entry->number];

		if (item->size == size && (size == 0 || memcmp(item->bytes, bytes, size) == 0))
			return (int64_t)entry->number;
	}
	return -ENOENT;
}

int64_t intern_find(const struct intern *table, const void *bytes, size_t size)
{
	uint64_t key;

	return look_up(table, bytes, size, &key);
}

int64_t intern_bytes(struct intern *table, const void *bytes, size_t size)
{
	uint64_t key;
	int64_t known = look_up(table, bytes, size, &key);

	if (known >= 0)
		return known;

	struct interned item = { arena_copy(&table->arena, bytes, size), size };

	if (!item.bytes || vec_reserve(&table->items, table->items.len + 1) < 0)
		return -ENOMEM;

	struct map_entry *entry = map_put(&table->by_hash, key);

	if (!entry)
		return -ENOMEM;
	entry->number = table->items.len;
	table->items.at[table->items.len++] = item;
	return (int64_t)entry->number;
}

const char *intern_string(struct intern *table, const char *text)
{
	int64_t number = intern_bytes(table, text, strlen(text));

	return number < 0 ? NULL : table->items.at[number].bytes;
}

void intern_free(struct intern *table)
{
	vec_free(&table->items);
	map_free(&table->by_hash);
	arena_free(&table->arena);
}
