/* What became of each finding of one diagnosis in the next. */
#pragma once

#include "result/result.h"

/* The figure under @key in the row of "time" for @state, or NAN. */
double diagnosis_time(const struct result *result, const char *state, const char *key);

/* "hot-code in parse (parse.c:12)", or its kind alone. It lasts as long as @result. */
const char *finding_title(const struct row *finding, struct result *result);

/*
 * Adds a row to @fates for each finding of either side, but for a verdict that stays. With
 * @same_work they are judged by their seconds, and otherwise by their shares of the time.
 */
void fates_add(const struct result *earlier, const struct result *later, bool same_work,
	       struct table *fates);
