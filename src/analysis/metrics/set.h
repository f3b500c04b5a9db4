/* Metrics chosen by name: the events to count for them, and their rows. */
#pragma once

#include "capture/tally.h"
#include "event/event.h"
#include "event/measured.h"
#include "event/plan.h"

/* All zeroes is an empty set. */
struct metric_set {
	struct tables *tables;
	struct metric_list metrics;
	struct plan plan;
	size_t first_request;
	bool planned;	      /* if not, counts are known by their names */
	bool quiet_undefined; /* a metric that the CPU has no event for gets no row or note */
	bool what_there_is;   /* nor does one that has no value */
};

int metric_set_open(struct metric_set *set, const struct tables_options *options,
		    struct tacho_error *err);
void metric_set_free(struct metric_set *set);

/* Adds the metrics and groups of @names, which has commas between them; or all for NULL. */
int metric_set_add(struct metric_set *set, const char *names, struct tacho_error *err);

/*
 * Adds the groups of events that they need on this machine to @list, which must not outlive @set.
 */
int metric_set_plan(struct metric_set *set, struct event_list *list, struct tacho_error *err);

/* Adds a row to "metrics" for each metric, and to @notes why any has no value. */
int metric_set_report(const struct metric_set *set, const struct tally *tally,
		      struct result *result, struct result *notes, struct tacho_error *err);
