/* What follows from the rows of "profile" and "lines" for an event that samples CPU time. */
#pragma once

#include "analysis/time/contention.h"
#include "stream/recording.h"

/* The CPU time that all the samples of @event stand for. */
double hot_code_sampled_seconds(const struct time_split *split, const struct recorded_event *event);

struct lock_code hot_code_in_locks(const struct time_split *split,
				   const struct recorded_event *event, const struct result *result);

/* Adds a finding for each of the few functions that cost much and that no other one explains. */
void hot_code_add_findings(const struct time_split *split, const struct recorded_event *event,
			   struct result *result);
