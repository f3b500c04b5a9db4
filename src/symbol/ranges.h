/* Address ranges that may nest and overlap, and the search for the innermost. */
#pragma once

#include <stdint.h>

#include "base/vec.h"

struct range {
	uint64_t start;
	uint64_t end; /* one past the last address */
	void *item;
	uint32_t rank;	/* of equal ranges, the highest is found */
	uint32_t outer; /* private: 1 + the index of the last earlier range that reaches @start */
};

/* Push ranges, call ranges_sort() and ranges_link(), then search. */
struct ranges VEC_OF(struct range);

/* By start; then the longer, and the lower in rank, first. */
void ranges_sort(struct ranges *ranges);
void ranges_link(struct ranges *ranges);

/* The item of the last range in that order that holds @address, or NULL. */
void *ranges_find(const struct ranges *ranges, uint64_t address);
