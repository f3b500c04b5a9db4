/* What a node means and what to do about it, from models/topdown.json. */
#pragma once

#include "event/tables/metric.h"

struct advice_book {
	struct json_object *entries;
};

/* 0 or -ENOMEM. */
int advice_load(struct advice_book *book);
void advice_free(struct advice_book *book);

/*
 * A text of @metric's own entry, or NULL: "means" and "advice"; and what to sample for it, as
 * "IBS", "SPE" or a portable "event".
 */
const char *advice_text(const struct advice_book *book, const struct metric *metric,
			const char *field);

/* The same, of @metric or else its nearest ancestor. */
const char *advice_inherited(const struct advice_book *book, const struct metric *metric,
			     const char *field);
