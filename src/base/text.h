/* Reading numbers, lists and characters out of text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/vec.h"

/* CPU numbers, process ids and the like. */
struct ids VEC_OF(int);

/* The longest list that text_to_ids() accepts. */
#define IDS_LIMIT 65536

static inline bool text_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

/* What follows @prefix in @text, or NULL if @text does not start with it. */
static inline const char *text_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

/* Copies as much of @text as fits in @size > 0 bytes, with a NUL. */
void text_copy(char *to, size_t size, const char *text);

/* The last component of a path. */
const char *text_basename(const char *path);

/* All of @text as a decimal or 0x number. 0, -EINVAL or -ERANGE. */
int text_to_u64(const char *text, uint64_t *number);

/*
 * Adds the numbers of a list such as "0-3,8" to @ids, which ends up sorted and without repeats.
 * 0, -EINVAL, -E2BIG or -ENOMEM.
 */
int text_to_ids(const char *text, struct ids *ids);

/* Sorts, and drops repeats. */
void ids_sort(struct ids *ids);

/* @ids must be sorted. */
bool ids_contain(const struct ids *ids, int id);

#define TEXT_NOT_UTF8 UINT32_MAX

/*
 * The character at *@text, which moves past it. A byte that starts no valid UTF-8 sequence gives
 * TEXT_NOT_UTF8. It needs no locale, which a library may not set.
 */
uint32_t text_next_character(const char **text);

/* False for TEXT_NOT_UTF8, and for what would control a terminal or reorder the text around it. */
bool text_is_printable(uint32_t character);

/* @word as a POSIX shell reads it back, in a string that the caller frees; or NULL. */
char *text_shell_quote(const char *word);
