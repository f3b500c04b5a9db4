/* A number that knows how far it can be trusted. */
#pragma once

#include <stdbool.h>

/* From best to worst. A formula inherits its worst input's quality. */
enum quality {
	QUALITY_MEASURED,
	QUALITY_SCALED,	     /* counted for part of the time and extrapolated */
	QUALITY_ESTIMATED,   /* derived from samples or a model */
	QUALITY_NOT_COUNTED, /* could be counted here, but was not */
	QUALITY_UNSUPPORTED,
};

struct value {
	double number;	  /* meaningless unless value_present() */
	const char *unit; /* NULL for a plain count or ratio */
	enum quality quality;
};

static inline bool value_present(struct value value)
{
	return value.quality < QUALITY_NOT_COUNTED;
}

static inline enum quality quality_worst(enum quality a, enum quality b)
{
	return a > b ? a : b;
}

/* The name that JSON uses. */
const char *quality_name(enum quality quality);

/* @factor * @a / @b, in @unit. Not counted if @b is zero. */
struct value value_ratio(struct value a, struct value b, double factor, const char *unit);
