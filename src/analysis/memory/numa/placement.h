/* Which node each sampled page was on, and from when. */
#pragma once

#include "host/nodes.h"

struct placed_page {
	uint64_t address;
	uint64_t since;
	int32_t pid;
	int32_t node;
	size_t earlier; /* 1 + the index of the page's entry before this one, or 0 */
};

/* Set @page_size, and leave the rest zero. */
struct placement {
	uint64_t page_size; /* a power of two; 0 if nothing is known */
	struct VEC_OF(struct placed_page) pages;
	struct map latest; /* 1 + the index of each page's last entry */
	int refusal;	   /* the negative errno with which the kernel would not say, or 0 */
};

/* Adds an entry unless the page is known to be there. They come in order of time. 0 or -ENOMEM. */
int placement_add(struct placement *placement, struct placed_page page);

/* Asks the kernel where @count pages of @pid are, and adds them. 0 or -ENOMEM. */
int placement_ask(struct placement *placement, int32_t pid, const uint64_t *pages, size_t count,
		  uint64_t since);

/* A node, or NODE_UNKNOWN. */
int placement_find(const struct placement *placement, int32_t pid, uint64_t address, uint64_t time);

void placement_free(struct placement *placement);
