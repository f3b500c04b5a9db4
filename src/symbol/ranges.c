#include "symbol/ranges.h"

#include <stdbool.h>

#include "base/macros.h"

static int compare_ranges(const void *first, const void *second)
{
	const struct range *a = first, *b = second;

	if (a->start != b->start)
		return compare_numbers(a->start, b->start);
	if (a->end != b->end)
		return compare_numbers(b->end, a->end);
	return compare_numbers(a->rank, b->rank);
}

/* Sorts by insertion, and gives up once that has taken more moves than there are ranges. */
static bool sort_if_nearly_sorted(struct ranges *ranges)
{
	size_t moves = 0;

	for (size_t i = 1; i < ranges->len && moves <= ranges->len; i++) {
		struct range range = ranges->at[i];
		size_t to = i;

		for (; to > 0 && compare_ranges(&ranges->at[to - 1], &range) > 0; to--, moves++)
			ranges->at[to] = ranges->at[to - 1];
		ranges->at[to] = range;
	}
	return moves <= ranges->len;
}

void ranges_sort(struct ranges *ranges)
{
	if (!sort_if_nearly_sorted(ranges))
		vec_sort(ranges, compare_ranges);
}

/* Follows the links from @position, which is 1 + an index, to a range that ends after @address. */
static size_t first_reaching(const struct ranges *ranges, size_t position, uint64_t address)
{
	while (position && ranges->at[position - 1].end <= address)
		position = ranges->at[position - 1].outer;
	return position;
}

void ranges_link(struct ranges *ranges)
{
	for (size_t i = 0; i < ranges->len; i++)
		ranges->at[i].outer = (uint32_t)first_reaching(ranges, i, ranges->at[i].start);
}

void *ranges_find(const struct ranges *ranges, uint64_t address)
{
	size_t low = 0, high = ranges->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges->at[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	low = first_reaching(ranges, low, address);
	return low ? ranges->at[low - 1].item : NULL;
}
