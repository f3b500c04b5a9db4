/* Inside a diff: the rows of one table in two results, matched by name. */
#pragma once

#include "analysis/diff/noise.h"
#include "analysis/diff/subjects.h"
#include "base/intern.h"

enum side {
	BEFORE,
	AFTER,
	SIDES,
};

/* The sum of one result's rows of one name. */
struct amount {
	size_t rows;
	double value;	  /* NAN if any of them was not measured */
	const char *text; /* in place of the value, for a state */
	double samples;
	double percent;
	struct spread spread; /* of repeated runs */
	enum quality quality;
};

struct pair {
	const struct row *row; /* one of them, for its keys */
	const char *event;     /* of a ranking, or NULL */
	const char *name;
	struct amount of[SIDES];
};

/* Set the subject, and leave the rest zero. */
struct pairs {
	struct subject subject;
	struct VEC_OF(struct pair) all;
	struct intern names; /* numbered as the pairs are */
};

/* @runs is how many runs the row is the mean of. 0 or -ENOMEM. */
int pairs_add(struct pairs *pairs, enum side side, const struct row *row, double runs);

/* Sets the keys that name @pair. */
void pairs_copy_keys(const struct pairs *pairs, const struct pair *pair, struct row *to);

void pairs_free(struct pairs *pairs);
