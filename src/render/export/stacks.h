/* What the formats that consist of stacks share. */
#pragma once

#include "analysis/profile/call_tree.h"
#include "base/error.h"
#include "render/render.h"

/* The result's call trees, which may be none at all; or NULL, with @err, if it is no profile. */
static inline const struct table *stacks_of_result(const struct result *result, const char *format,
						   struct tacho_error *err)
{
	const struct table *trees = result_find_table(result, "call_trees");

	if (!trees) {
		error_describe(err, ENOTSUP, "this result has no stacks for --format %s", format);
		error_remedy(err, "that format is for 'tacho report' on a recording");
	}
	return trees;
}
