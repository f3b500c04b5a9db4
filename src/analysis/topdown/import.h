/* The top-down analysis of counts that perf stat wrote. */
#pragma once

#include "analysis/topdown/topdown.h"

/* Adds the tables, findings and notes. It fails if the counts give no node at all. */
int topdown_import(const struct topdown_options *options, const struct tallies *tallies,
		   struct result *result, struct tacho_error *err);
