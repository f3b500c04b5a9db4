/* What is mapped where, in one address space. */
#pragma once

#include <stdint.h>

#include "base/vec.h"

struct module;

struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t place; /* of its start, in the module */
	const struct module *module;
};

/* Sorted, and without overlaps. All zeroes is empty. */
struct maps VEC_OF(struct mapping);

/* Replaces what it overlaps, as mmap() does. 0 or -ENOMEM. */
int maps_insert(struct maps *maps, const struct mapping *mapping);

/* The mapping that holds @address, or NULL. */
const struct mapping *maps_find(const struct maps *maps, uint64_t address);

/* Makes @to the same as @from. 0 or -ENOMEM. */
int maps_copy(struct maps *to, const struct maps *from);
