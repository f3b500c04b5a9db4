/* Findings that share a cause are one finding. */
#pragma once

#include "result/result.h"

/*
 * Moves each finding that another explains into that one's "related" table, drops hot code that
 * costs too little even then, and sorts what follows the verdict by cost.
 */
void causes_merge(struct result *result);

/* Whether @finding is of one of the @kinds, a pattern for fnmatch() with FNM_EXTMATCH. */
bool finding_is(const struct row *finding, const char *kinds);

/* For the findings from index @first on, whose costs were shares of @percent of the time. */
void findings_rescale(struct result *result, size_t first, double percent);
