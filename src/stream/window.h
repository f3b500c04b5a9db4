/* A moving view of a file or a pipe, so that reading it takes little memory. */
#pragma once

#include "base/cursor.h"
#include "base/vec.h"

struct window {
	int fd;
	bool seekable; /* if not, no view may start before the one that came before it */
	uint64_t size; /* of a pipe: UINT64_MAX until its end is seen */
	uint64_t offset;
	struct VEC_OF(uint8_t) bytes;
	int failure; /* the negative errno of a read that failed */
};

/* "-" is standard input. 0 or a negative errno; window_close() follows either. */
int window_open(struct window *window, const char *path);
void window_close(struct window *window);

/* Private: the slow path of window_bytes(). */
bool window_move(struct window *window, uint64_t offset, uint64_t size);

/* A part of the file, good until the next is asked for; NULL if it is not all there. */
static inline const void *window_bytes(struct window *window, uint64_t offset, uint64_t size)
{
	uint64_t into = offset - window->offset;

	if ((into >= window->bytes.len || size > window->bytes.len - into) &&
	    !window_move(window, offset, size))
		return NULL;
	return window->bytes.at + (offset - window->offset);
}

#define WINDOW_ENDS "the file ends too early"

/* The same as a cursor, which has failed if it is not all there. */
static inline struct cursor window_view(struct window *window, uint64_t offset, uint64_t size)
{
	const void *bytes = window_bytes(window, offset, size);

	return bytes ? cursor_over(bytes, size, offset) :
		       (struct cursor){ .failure = WINDOW_ENDS, .failed_at = offset };
}
