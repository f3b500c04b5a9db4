#include "base/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ALIGNMENT ((size_t)8)
#define FIRST_BLOCK ((size_t)2048)
#define LARGEST_BLOCK ((size_t)1 << 20)

struct arena_block {
	struct arena_block *older;
	size_t size;
	char bytes[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
	struct arena_block *block = arena->newest;

	if (size > PTRDIFF_MAX / 2)
		return NULL;
	size = (size + ALIGNMENT - 1) & ~(ALIGNMENT - 1);
	if (!block || size > block->size - arena->used) {
		size_t usual = block ? min_of(block->size * 2, LARGEST_BLOCK) : FIRST_BLOCK;
		size_t block_size = max_of(size, usual);

		block = calloc(1, sizeof(*block) + block_size);
		if (!block)
			return NULL;
		block->older = arena->newest;
		block->size = block_size;
		*arena = (struct arena){ .newest = block };
	}
	arena->used += size;
	return block->bytes + arena->used - size;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
	void *copy = size < SIZE_MAX ? arena_alloc(arena, size + 1) : NULL;

	return copy && size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(struct arena *arena, const char *text)
{
	return arena_copy(arena, text, strlen(text));
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
	char *text;

	if (vasprintf(&text, format, args) < 0)
		return NULL;

	char *copy = arena_string(arena, text);

	free(text);
	return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;

	va_start(args, format);

	char *text = arena_vprintf(arena, format, args);

	va_end(args);
	return text;
}

void arena_free(struct arena *arena)
{
	while (arena->newest) {
		struct arena_block *block = arena->newest;

		arena->newest = block->older;
		free(block);
	}
	arena->used = 0;
}
