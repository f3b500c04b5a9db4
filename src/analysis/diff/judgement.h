/* Inside a diff: whether a pair changed by more than chance would make it. */
#pragma once

#include "analysis/diff/pairs.h"

struct judgement {
	double before;
	double after;
	double noise;	     /* NAN if it is unknown */
	const char *verdict; /* NULL if either side was not measured */
};

struct judgement pair_judge(const struct subject *subject, const struct pair *pair);
bool judgement_is(struct judgement judgement, const char *verdict);
