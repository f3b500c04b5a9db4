/* The counters that matter to a diagnosis. */
#pragma once

#include "analysis/time/split.h"
#include "capture/counting.h"

/* All zeroes before it is opened. */
struct key_counts {
	struct event_list events;
	struct counting *counting; /* NULL if it could not be opened, and then */
	struct tacho_error failure;
	struct tallies tallies;
};

/* A failure becomes a note. */
void key_counts_open(struct key_counts *counts, struct target *target);

/* Call it as soon as the run has ended. */
int key_counts_read(struct key_counts *counts, struct tacho_error *err);

/*
 * Adds counters, metrics, notes and the CPI finding.
 * @split fills in for events that were denied.
 */
void key_counts_report(struct key_counts *counts, const struct time_split *split,
		       struct result *result);

void key_counts_close(struct key_counts *counts);
