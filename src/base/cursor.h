/*
 * The checked reader for all binary input, little-endian.
 *
 * The first failure sticks: from then on reads give 0 or NULL and nothing is left, so a parser
 * may read a whole structure and check once. The cursor remembers where and why it failed.
 */
#pragma once

#include <endian.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct cursor {
	const uint8_t *data;
	size_t size;
	size_t at;
	uint64_t origin;     /* the offset of data[0] in the file it came from */
	const char *failure; /* NULL until it fails */
	uint64_t failed_at;  /* an offset in that file */
};

static inline struct cursor cursor_over(const void *data, size_t size, uint64_t origin)
{
	return (struct cursor){ .data = data, .size = size, .origin = origin };
}

static inline size_t cursor_left(const struct cursor *c)
{
	return c->size - c->at;
}

static inline uint64_t cursor_offset(const struct cursor *c)
{
	return c->origin + c->at;
}

/* Gives -EBADMSG. @why must outlive the cursor. */
static inline int cursor_fail(struct cursor *c, const char *why)
{
	if (!c->failure) {
		c->failure = why;
		c->failed_at = cursor_offset(c);
	}
	c->at = c->size;
	return -EBADMSG;
}

/* 0, or -EBADMSG once it has failed. */
static inline int cursor_status(const struct cursor *c)
{
	return c->failure ? -EBADMSG : 0;
}

/* The next @size bytes, borrowed and not aligned. */
static inline const void *cursor_take(struct cursor *c, uint64_t size)
{
	if (size > cursor_left(c) || c->failure) {
		cursor_fail(c, "the data ends too early");
		return NULL;
	}
	c->at += size;
	return c->data + c->at - size;
}

/* A cursor over the next @size bytes; a failed one if they are not there. */
static inline struct cursor cursor_slice(struct cursor *c, uint64_t size)
{
	uint64_t origin = cursor_offset(c);
	const void *data = cursor_take(c, size);

	return c->failure ? *c : cursor_over(data, size, origin);
}

static inline uint64_t cursor_unsigned(struct cursor *c, size_t size)
{
	const void *bytes = cursor_take(c, size);
	uint64_t number = 0;

	if (bytes)
		memcpy(&number, bytes, size);
	return le64toh(number);
}

#define cursor_u8(c) ((uint8_t)cursor_unsigned(c, sizeof(uint8_t)))
#define cursor_u16(c) ((uint16_t)cursor_unsigned(c, sizeof(uint16_t)))
#define cursor_u32(c) ((uint32_t)cursor_unsigned(c, sizeof(uint32_t)))
#define cursor_u64(c) cursor_unsigned(c, sizeof(uint64_t))

/* A string that ends in a NUL, borrowed; "" after a failure. */
static inline const char *cursor_string(struct cursor *c)
{
	const uint8_t *end = c->data ? memchr(c->data + c->at, 0, cursor_left(c)) : NULL;

	if (!end) {
		cursor_fail(c, "a string has no end");
		return "";
	}
	return cursor_take(c, (size_t)(end - (c->data + c->at)) + 1);
}
