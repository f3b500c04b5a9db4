/* The hot-code findings. */
#pragma once

#include "analysis/time/split.h"
#include "stream/recording.h"

/*
 * Reads the rows of @event, which samples CPU time, in "profile" and "lines". Adds a finding for
 * each of the few functions that cost much and that no earlier finding explains.
 */
void hot_code_add_findings(const struct time_split *split, const struct recorded_event *event,
			   struct result *result);
