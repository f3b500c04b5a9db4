/* Packing the events of metrics into the fewest groups that the counters can hold. */
#pragma once

#include "event/tables/metric.h"

struct plan_options {
	bool live; /* for this machine: its watchdog and true number of counters are looked up */
	bool watchdog; /* otherwise: whether to leave a counter for the NMI watchdog */
};

/* The leader comes first. An event that no core counts is a group by itself, with no @core. */
struct plan_group {
	const struct core_type *core;
	struct table_events events;
};

struct plan VEC_OF(struct plan_group);

/*
 * Adds groups for the prepared @metrics to @plan. A metric's events share a group wherever they
 * fit in one, and so do all the events of level 1. An event may be in several groups.
 */
int plan_metrics(struct tables *tables, const struct metric_list *metrics,
		 const struct plan_options *options, struct plan *plan, struct tacho_error *err);

void plan_free(struct plan *plan);
#define auto_plan auto_call(plan_free)

/*
 * The groups as a list for event_list_parse() and for perf, with a request for each event in
 * order; or NULL. The caller frees it. @levels is "", "u" or "k".
 */
char *plan_text(const struct plan *plan, const char *levels);
