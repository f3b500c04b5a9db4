/* What the calls of a region or function add up to, and the rows that report it. */
#pragma once

#include "count/reading.h"
#include "event/event.h"
#include "result/result.h"

/* One of the events that the user named, and how it came to be counted. */
struct column {
	const struct event *event; /* the first of that name */
	unsigned int covers;	   /* of enum tacho_cover */
	bool kernel_denied;
	double overhead;	   /* of an empty call, in the event's unit; NAN if unknown */
	struct tacho_error *error; /* why it cannot be counted, or NULL */
};

struct columns VEC_OF(struct column);

/* Fills the empty @columns. 0 or -ENOMEM. */
int columns_of(const struct event_list *list, bool inherit, struct columns *columns);
void columns_free(struct columns *columns);

/* Takes note of what event_open() made of the column's event. */
void column_opened(struct column *column, const struct event *opened);

/* Keeps the first reason. 0 or -ENOMEM. */
int column_refuse(struct column *column, const struct tacho_error *why);

/* @reading in the event's unit. */
struct value column_value(const struct column *column, struct reading reading);

/* Says which columns are missing or leave the kernel out, and why. */
void columns_add_notes(const struct columns *columns, struct result *result);

/* All zeroes is a total of no calls. */
struct total {
	struct reading sum;
	uint64_t whole_calls; /* those counted from start to end; min and max are of these */
	uint64_t min;
	uint64_t max;
};

static inline void total_add(struct total *total, struct reading call)
{
	total->sum = reading_add(total->sum, call);
	if (reading_quality(call) != QUALITY_MEASURED)
		return;
	if (total->whole_calls++ == 0 || call.raw < total->min)
		total->min = call.raw;
	if (call.raw > total->max)
		total->max = call.raw;
}

/* The calls of one region on one thread. */
struct calls {
	uint64_t outermost;
	uint64_t recursive;   /* made within another, whose counts hold theirs */
	struct total *totals; /* one for each column */
};

void calls_merge(struct calls *into, const struct calls *from, size_t columns);

/* Takes the cheapest of some calls that did nothing as each column's overhead. */
void columns_take_overhead(struct columns *columns, const struct calls *empty);

struct calls_owner {
	const char *region;
	pid_t pid;
	pid_t tid; /* 0 for a sum of threads */
};

/* Adds a row to "counters" for each column. */
void calls_add_rows(const struct calls *calls, const struct calls_owner *owner,
		    const struct columns *columns, struct result *result);
