/* Comparing the texts in rows. Any row may be NULL. */
#pragma once

#include "base/text.h"
#include "result/result.h"

/* False if there is no text under @key. */
static inline bool row_text_is(const struct row *row, const char *key, const char *text)
{
	const char *found = row_text(row, key);

	return found && text_equal(found, text);
}

/* Whether both rows have the same text under @key, or neither has any. */
static inline bool rows_share_text(const struct row *a, const struct row *b, const char *key)
{
	return text_equal(row_text(a, key) ?: "", row_text(b, key) ?: "");
}
