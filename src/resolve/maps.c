#include "resolve/maps.h"

#include <errno.h>
#include <string.h>

/* One mapping can split another in two. */
#define MOST_GROWTH 2

/* The index of the first mapping that ends after @address. */
static size_t first_after(const struct maps *maps, uint64_t address)
{
	size_t low = 0;
	size_t high = maps->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (maps->at[middle].end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* Gives @to a new block, with @from's mappings and room for @spare on each side. */
static int lay_out(struct maps *to, const struct maps *from, size_t spare)
{
	size_t len = from->len;
	struct mapping *block = reallocarray(NULL, len + 2 * spare, sizeof(*block));

	if (!block)
		return -ENOMEM;
	if (len)
		memcpy(block + spare, from->at, len * sizeof(*block));
	free(to->block);
	*to = (struct maps){ block + spare, len, block, len + 2 * spare };
	return 0;
}

static bool has_room(const struct maps *maps)
{
	size_t before = maps->block ? (size_t)(maps->at - maps->block) : 0;

	return before >= MOST_GROWTH && maps->block_len - before - maps->len >= MOST_GROWTH;
}

/* Puts @pieces in place of those from @first to just before @last, by moving the shorter side. */
static void replace(struct maps *maps, size_t first, size_t last, const struct mapping *pieces,
		    size_t count)
{
	size_t after = maps->len - last;

	if (first < after)
		maps->at =
			memmove(maps->at + last - count - first, maps->at, first * sizeof(*pieces));
	else
		memmove(maps->at + first + count, maps->at + last, after * sizeof(*pieces));
	memcpy(maps->at + first, pieces, count * sizeof(*pieces));
	maps->len = first + count + after;
}

int maps_insert(struct maps *maps, const struct mapping *mapping)
{
	if (mapping->start >= mapping->end)
		return 0;
	if (!has_room(maps) && lay_out(maps, maps, maps->len / 2 + 2 * MOST_GROWTH) < 0)
		return -ENOMEM;

	/* The mappings from first to just before last give way to these pieces. */
	size_t first = first_after(maps, mapping->start);
	size_t last = first_after(maps, mapping->end);
	struct mapping pieces[2];
	size_t count = 0;

	if (first < maps->len && maps->at[first].start < mapping->start) {
		pieces[count] = maps->at[first];
		pieces[count++].end = mapping->start;
	}
	pieces[count++] = *mapping;
	if (last < maps->len && maps->at[last].start < mapping->end) {
		maps->at[last].place += mapping->end - maps->at[last].start;
		maps->at[last].offset += mapping->end - maps->at[last].start;
		maps->at[last].start = mapping->end;
	}
	replace(maps, first, last, pieces, count);
	return 0;
}

const struct mapping *maps_find(const struct maps *maps, uint64_t address)
{
	size_t index = first_after(maps, address);

	return index < maps->len && maps->at[index].start <= address ? &maps->at[index] : NULL;
}

int maps_copy(struct maps *to, const struct maps *from)
{
	return lay_out(to, from, MOST_GROWTH);
}

void maps_free(struct maps *maps)
{
	free(maps->block);
	*maps = (struct maps){ 0 };
}
