/* The sentences of a finding about hot code. */
#pragma once

#include "analysis/diagnose/hot_callers.h"

/* Sets "summary" and "advice", and a function's "file" and "line". It reads the "callers". */
void hot_wording_add(const struct hot_groups *groups, const struct hot_group *group,
		     struct row *finding);

/* Whether a finding about hot code is about one function. */
bool finding_is_function(const struct row *finding);

/* The caller that has most of a finding's samples, or NULL. */
const struct row *hot_finding_main_caller(const struct row *finding);
