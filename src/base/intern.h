/*
 * Gives each distinct run of bytes one lasting copy and a number: 0, 1, 2... in order of first
 * sight. The numbers index a vector, which makes this the map for wide keys. A struct used as a
 * key must have no uninitialised padding. All zeroes is an empty table.
 */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/map.h"
#include "base/vec.h"

struct interned {
	const void *bytes; /* 8-byte aligned, followed by a NUL */
	size_t size;
};

struct intern {
	struct VEC_OF(struct interned) items;
	struct map by_hash;
	struct arena arena;
};

/* The number of these bytes, or -ENOMEM. */
int64_t intern_bytes(struct intern *table, const void *bytes, size_t size);

/* The number of these bytes if they are known, or -ENOENT. */
int64_t intern_find(const struct intern *table, const void *bytes, size_t size);

/* The one copy of @text, so that equal strings compare equal as pointers; or NULL. */
const char *intern_string(struct intern *table, const char *text);

void intern_free(struct intern *table);
