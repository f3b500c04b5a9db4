/*
 * Which code the samples fell in. While records arrive it only counts each distinct address;
 * names are looked up afterwards, once for each.
 */
#pragma once

#include "base/cleanup.h"
#include "result/result.h"
#include "stream/record.h"

enum profile_key {
	PROFILE_COMM,
	PROFILE_PID,
	PROFILE_TID,
	PROFILE_DSO,
	PROFILE_SYMBOL,
	PROFILE_SRCLINE,
	PROFILE_KEY_COUNT,
};

/* Sort keys, each at most once, in the order of their columns. */
struct profile_keys {
	size_t count;
	enum profile_key at[PROFILE_KEY_COUNT];
};

/* Adds the keys of a list such as "comm,symbol". */
int profile_keys_parse(struct profile_keys *keys, const char *text, struct tacho_error *err);

struct profile_options {
	struct profile_keys keys; /* for profile_add_rows(); none for profile_add_hottest() */
	bool live;		  /* the records come from a capture, not from a file */
};

struct profile;

/* NULL when out of memory. @recording must outlive it. */
struct profile *profile_new(const struct recording *recording,
			    const struct profile_options *options);
void profile_free(struct profile *profile);
DEFINE_RELEASE(struct profile, profile_free)
#define auto_profile auto_release(profile_free)

struct record_sink profile_sink(struct profile *profile);

/*
 * Percentages are shares of an event's period. Events of one name, as a hybrid CPU has, count as
 * one in all tables but "events". Notes say why code that matters has no names.
 */

/* Fills "events": event, samples, period, user_only, and named_percent once rows were added. */
void profile_add_events(const struct profile *profile, struct result *result);

/* Fills "profile" with a row for each event and combination of the sort keys. */
int profile_add_rows(struct profile *profile, struct result *result, struct tacho_error *err);

/*
 * Adds the rows of one event to two tables, hottest first:
 *
 *	"profile"  event, dso, symbol, samples, period, percent, and the function's hottest own
 *		   file and line
 *	"lines"    event, dso, symbol, file, line, samples, period, percent, text; function, in
 *		   which the line is written; inlined, the library function that it stands in for
 *
 * What is not known is null. To be quick, it leaves a binary with a tiny share in one row without
 * a symbol, and finds lines only for functions that matter.
 */
int profile_add_hottest(struct profile *profile, const char *event, struct result *result,
			struct tacho_error *err);
