/* Levels 1 and 2, counted during a run that measures other things too. */
#pragma once

#include "analysis/topdown/topdown.h"
#include "capture/counting.h"

/* All zeroes is closed. */
struct topdown_aside {
	struct topdown *topdown;
	struct plan plan;
	struct event_list list;
	struct counting *counting; /* NULL if it cannot be had */
	struct tallies tallies;
	struct tacho_error refusal; /* a code of 0 without a PMU, which the other counts explain */
};

/* Call it before the target starts. A failure becomes a note of the report. */
void topdown_aside_open(struct topdown_aside *aside, struct target *target);

/* Whether it leaves so few counters that a sampled cycles event would have to take turns. */
bool topdown_aside_crowds_pmu(const struct topdown_aside *aside);

/* Call it as soon as the run has ended. */
int topdown_aside_read(struct topdown_aside *aside, struct tacho_error *err);

/*
 * Adds "topdown", "method", notes, and a finding if a stall is the bottleneck. @running_percent is
 * the share of the time that was spent on a CPU, of which the finding's cost is a part.
 */
int topdown_aside_report(struct topdown_aside *aside, double running_percent, struct result *result,
			 struct tacho_error *err);

void topdown_aside_close(struct topdown_aside *aside);
