/* The metrics that a CPU knows by name. */
#pragma once

#include "event/tables/metric.h"
#include "result/result.h"

/*
 * Fills "metric_names" with the metrics that match every one of @words, which ends in NULL. A word
 * is "metrics", a shell pattern for the name, or a part of the name, a group or the description.
 */
int metric_names_report(const struct tables_options *options, char *const *words,
			struct result *result, struct tacho_error *err);
