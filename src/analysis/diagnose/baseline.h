/* What a change did: a diagnosis against an earlier one. */
#pragma once

#include <tacho.h>

#include "result/result.h"

/* Fails unless @before, which was read from @path, is a diagnosis. */
int baseline_check(const struct result *before, const char *path, struct tacho_error *err);

/* Fills @result's "baseline" object; docs/baseline.md lists its keys. */
void baseline_compare(const struct result *earlier, const char *path, struct result *result);
