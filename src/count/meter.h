/*
 * A list of events, opened on the calling thread and left running. To measure something, take a
 * snapshot before and after it and ask for the difference.
 */
#pragma once

#include "count/calls.h"
#include "count/own_group.h"

#define METER_DEFAULT_EVENTS "task-clock,page-faults,cycles,instructions"

/* How often an empty measurement is repeated to find its cost. */
#define METER_CALIBRATIONS 8

enum slot_source {
	SLOT_GROUP,
	SLOT_CLOCK,    /* duration_time */
	SLOT_SWITCHES, /* the event reads 0 for a user who may not count in the kernel */
};

/* One reading of a snapshot. A hybrid CPU has several for one column. */
struct meter_slot {
	enum slot_source source;
	size_t column;
	bool joins;				 /* an earlier slot has the same column */
	const struct perf_event_mmap_page *page; /* NULL if it is read through the kernel */
};

struct meter {
	uint64_t thread; /* its guest_thread */
	pid_t tid;
	bool has_substitutes; /* some slot is of no group */
	struct VEC_OF(struct own_group) groups;
	struct VEC_OF(struct meter_slot) slots;
	struct columns columns; /* one for each name in the list */
};

/*
 * @flags are of enum tacho_flag. An event that cannot be counted is no failure: its column says
 * why. @list must outlive the columns. 0 or -ENOMEM; close it either way.
 */
int meter_open(struct meter *meter, const struct event_list *list, uint64_t flags);

/* Gives the counters back, and keeps the columns. */
void meter_stop(struct meter *meter);

void meter_close(struct meter *meter);

/*
 * Both fill a reading for each slot, on any thread of the process. They go in opposite orders, so
 * that the hardware counters see none of the system calls that other events need.
 */
int meter_read_before(const struct meter *meter, struct reading *snapshot);
int meter_read_after(const struct meter *meter, struct reading *snapshot);

/* Fills a reading for each column that is counted. */
void meter_difference(const struct meter *meter, const struct reading *before,
		      const struct reading *after, struct reading *columns);
