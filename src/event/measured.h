/* Computing a metric from counts that were taken in groups, some of them more than once. */
#pragma once

#include "event/tables/metric.h"

struct measured_count {
	const struct table_event *event;
	struct value value;	/* scaled */
	size_t group;		/* a group's counts are adjacent */
	size_t run;		/* of the workload */
	double running_ns;	/* NAN where unknown, as is the next */
	double running_percent; /* of the time, on a counter */
	const char *cause;	/* why it is absent, and what to do; may be NULL */
	const char *remedy;
};

struct measured {
	struct VEC_OF(struct measured_count) counts;
	double seconds; /* of wall time; 0 if unknown */
};

/* What a metric's value rests on. */
struct measured_basis {
	double running_ns, running_percent; /* of its least measured count; NAN if unknown */
	const struct table_event *lacking;  /* an event that it needs and that has no value */
	const char *cause, *remedy;	    /* of that event's count, if it has one */
};

/*
 * A prepared metric, from as few groups as hold its events. One that joins counts of different
 * runs is estimated. @basis may be NULL.
 */
struct value measured_metric(const struct measured *measured, const struct metric *metric,
			     struct measured_basis *basis);

static inline void measured_free(struct measured *measured)
{
	vec_free(&measured->counts);
}
