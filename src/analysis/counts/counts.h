/* How many of these events, and what do they mean? */
#pragma once

#include "capture/tally.h"

/* The events that give the metrics that matter most. */
#define COUNTS_KEY_EVENTS                                                                          \
	"task-clock,context-switches,cpu-migrations,page-faults,{cycles,instructions}:W,"          \
	"{branches,branch-misses}:W,{cache-references,cache-misses}:W"

/* Adds the tally's rows to "counters", and what follows from them to "metrics". */
void counts_report(const struct tally *tally, struct result *result);

/* Adds one note for each cause of counts that are absent, replaced or partial. */
void counts_note_gaps(const struct tallies *tallies, struct result *result);

/*
 * Adds the "high-cpi" finding if the tally earns it. @running_percent is the share of the time
 * that was spent on a CPU, of which the finding's cost is a part.
 */
void counts_find(const struct tally *tally, double running_percent, struct result *result);
