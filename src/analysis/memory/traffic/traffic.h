/*
 * How well the caches and TLBs work, and how much goes to memory and between sockets. What to
 * count is in the built-in models, as the metric groups "Caches" and "DRAM".
 */
#pragma once

#include "analysis/metrics/set.h"
#include "capture/counting.h"

/* All zeroes, until it is opened. */
struct traffic {
	struct metric_set caches, dram;
	struct event_list cache_events, dram_events;
	struct counting *cache_counting, *dram_counting;
};

int traffic_open(struct traffic *traffic, const struct tables_options *given,
		 struct tacho_error *err);
void traffic_free(struct traffic *traffic);
#define auto_traffic auto_call(traffic_free)

/* Opens the events on @target, which must outlive @traffic. Fails if none can be counted. */
int traffic_start(struct traffic *traffic, struct target *target, bool intervals,
		  struct tacho_error *err);

/* Follows CPUs that come and go, and gives how long the next call may wait. */
uint64_t traffic_follow(struct traffic *traffic);

/*
 * Adds "metrics", "memory_channels", "memory_nodes" and "memory_sockets" to @result, and
 * what is lacking to @notes.
 */
int traffic_read(struct traffic *traffic, enum counting_period period, struct result *result,
		 struct result *notes, struct tacho_error *err);

/* The same from a file's counts, which tell no channel from another. */
int traffic_import(struct traffic *traffic, const struct tallies *tallies, struct result *result,
		   struct tacho_error *err);

/* bandwidth.c: from the tallies of one period, split by CPU and with each PMU apart. */
int traffic_report_bandwidth(const struct metric_set *dram, const struct tallies *tallies,
			     struct result *result);

/* advice.c: adds to @result the findings that the whole run's @totals earn. */
void traffic_advise(const struct result *totals, struct result *result);
