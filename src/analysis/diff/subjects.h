/* Inside a diff: how the rows of each table of a result are matched and judged. */
#pragma once

#include "result/result.h"

#define SUBJECT_KEYS_LIMIT 8

enum subject_kind {
	SUBJECT_LEVEL,	 /* a ratio or a state: rows of one name cannot be added */
	SUBJECT_AMOUNT,	 /* rows of one name add up, as those of several CPUs do */
	SUBJECT_TOTAL,	 /* the same, and made of samples */
	SUBJECT_RANKING, /* parts of such a total: a missing row means that no sample fell there */
};

struct subject {
	const char *table;
	enum subject_kind kind;
	bool cost;			      /* more is worse, and can fail the gate */
	const char *value;		      /* the key of what is compared */
	const char *unit;		      /* NULL if the rows say */
	const char *keys[SUBJECT_KEYS_LIMIT]; /* those that name a row, if it has them */
};

/* The subject for @table, whose first row is @first. False if it holds nothing to compare. */
bool subject_find(const char *table, const struct row *first, struct subject *subject);

/*
 * A profile is matched by function, since programs and threads change their names between runs;
 * or with @all_keys, or if it has no functions, by all of its sort keys.
 */
void subject_narrow(struct subject *subject, const struct row *first, bool all_keys);

bool subject_is_sampled(const struct subject *subject);

/* NULL past the end. The object "run" is a table of one row. */
const struct row *subject_row(const struct result *result, const char *table, size_t index);
