/* Counting without end: a tick reads every source, and adds the interval to the board. */
#pragma once

#include "analysis/live/accounts.h"
#include "analysis/live/cgroups.h"

struct live_options {
	uint64_t interval_ns;
	size_t history_length;
	struct cgroups_options cgroups; /* a NULL pattern for none */
};

struct live_source {
	struct sensor sensor;
	struct counting *counting; /* NULL if it has nothing to count */
};

/* All zeroes, until it is opened. */
struct live {
	struct target *target;
	struct board board;
	struct live_source cores, uncore;
	struct accounts accounts;
	struct cgroups *cgroups;
	uint64_t ticked_ns;
};

/*
 * Starts counting all CPUs, or processes. @target must outlive it. What cannot be counted is no
 * failure: the board says why.
 */
int live_open(struct live *live, struct target *target, const struct live_options *options,
	      struct tacho_error *err);
void live_free(struct live *live);

int live_tick(struct live *live, struct tacho_error *err);
