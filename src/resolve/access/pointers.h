/*
 * Pointers in the target's memory, as its samples have shown them in registers. They give the
 * address of an access that has overwritten its own base.
 */
#pragma once

#include "base/arena.h"
#include "base/map.h"

/* All zeroes is an empty one. A key stands for the place that holds a pointer. */
struct seen_pointers {
	struct map by_key;
	struct arena arena;
};

/* 0 or -ENOMEM. */
int seen_pointers_add(struct seen_pointers *seen, uint64_t key, uint64_t value);

/*
 * False unless the pointer is steady: one that walks through memory says nothing of its next value.
 */
bool seen_pointers_find(const struct seen_pointers *seen, uint64_t key, uint64_t *value);

void seen_pointers_free(struct seen_pointers *seen);
