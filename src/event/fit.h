/* Whether events can be on a core's counters at the same time. */
#pragma once

#include "event/tables/tables.h"
#include "host/pmu.h"

/* More than any core has counters and fields of PERF_METRICS. */
#define EVENT_SET_LIMIT 48

struct event_set {
	const struct table_event *at[EVENT_SET_LIMIT];
	size_t len;
};

/* One thread's counters. */
struct counters {
	unsigned int general;
	unsigned int fixed;
	bool watchdog; /* the kernel keeps an event for cycles on them */
};

#define DOES_NOT_FIT (-1)

/* How many general counters @set takes beside the watchdog's, or DOES_NOT_FIT. */
int event_set_cost(const struct event_set *set, const struct counters *counters);

bool event_set_has(const struct event_set *set, const struct table_event *event);

/* False if the set is full. */
bool event_set_add(struct event_set *set, const struct table_event *event);
