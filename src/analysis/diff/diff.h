/* What changed between two results, and whether chance could explain it. */
#pragma once

#include <tacho.h>

#include "analysis/profile/filter.h"
#include "result/result.h"

struct diff_input {
	const char *path;
	const struct result *result;
};

struct diff_options {
	double fail_above;	     /* a percentage; NAN for no gate */
	bool all_keys;		     /* match profiles by every sort key, not by function alone */
	const struct filter *filter; /* chooses the events */
};

/*
 * Fills "before", "after", "changes", "gate" and, if both have one, "call_trees"; docs/diff.md
 * lists their keys. It fails if the two have nothing in common that could be compared or gated.
 */
int diff_results(struct diff_input before, struct diff_input after,
		 const struct diff_options *options, struct result *result,
		 struct tacho_error *err);

/* Whether the gate found a regression. */
bool diff_failed(const struct result *result);
