/*
 * The callers and the callees of a function, found in a result's call trees. They are the rows of a
 * tree that starts with the function at depth 0, without the branches below @percent_limit.
 */
#pragma once

#include <tacho.h>

#include "result/result.h"

enum relation {
	RELATION_CALLERS,
	RELATION_CALLEES,
};

/* Adds to "callers" or "callees", for each event. It fails if no stack holds the function. */
int relatives_add(struct result *result, const char *symbol, enum relation relation,
		  double percent_limit, struct tacho_error *err);

/* Adds to "callers" those of the own code of the first event's few hottest functions. */
int relatives_add_for_hottest(struct result *result, double percent_limit, struct tacho_error *err);
