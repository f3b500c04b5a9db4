/* Many small allocations that never move and are freed together. All zeroes is an empty arena. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "base/macros.h"

struct arena {
	struct arena_block *newest;
	size_t used; /* bytes of the newest block */
};

/* Each gives NULL when out of memory. Memory is zeroed and aligned to 8 bytes. */
void *arena_alloc(struct arena *arena, size_t size);

/* A copy of @size bytes with a NUL after it. */
void *arena_copy(struct arena *arena, const void *bytes, size_t size);

char *arena_string(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);

void arena_free(struct arena *arena);
