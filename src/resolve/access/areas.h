/* The mappings that accesses went to, kept after their processes have changed or gone. */
#pragma once

#include "resolve/access/access.h"

struct area {
	int32_t pid;
	const char *name; /* "[heap]", "[anonymous]" or a path; NULL if no map was recorded */
	uint64_t start;
	uint64_t end;
	bool shared;	       /* other processes may map the same memory, */
	uint64_t space;	       /* which this then identifies; otherwise it does the process, */
	uint64_t origin;       /* and address - origin is a place in that space */
	struct binary *binary; /* whose variables may lie here, or NULL */
	uint64_t bias;	       /* from its link-time addresses */
};

/* All zeroes is an empty one. */
struct areas {
	struct map known;
	struct arena arena;
};

/* The area of an access that has an address. NULL when out of memory. */
const struct area *areas_find(struct areas *areas, const struct access *access);

void areas_free(struct areas *areas);
