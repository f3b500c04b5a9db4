#include "resolve/maps.h"

#include <errno.h>
#include <string.h>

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

int maps_insert(struct maps *maps, const struct mapping *mapping)
{
	if (mapping->start >= mapping->end)
		return 0;
	if (vec_reserve(maps, maps->len + 2) < 0)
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
	memmove(maps->at + first + count, maps->at + last, (maps->len - last) * sizeof(*pieces));
	memcpy(maps->at + first, pieces, count * sizeof(*pieces));
	maps->len = first + count + maps->len - last;
	return 0;
}

const struct mapping *maps_find(const struct maps *maps, uint64_t address)
{
	size_t index = first_after(maps, address);

	return index < maps->len && maps->at[index].start <= address ? &maps->at[index] : NULL;
}

int maps_copy(struct maps *to, const struct maps *from)
{
	if (vec_reserve(to, from->len) < 0)
		return -ENOMEM;
	if (from->len)
		memcpy(to->at, from->at, from->len * sizeof(*from->at));
	to->len = from->len;
	return 0;
}
