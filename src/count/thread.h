/* The regions of one thread. */
#pragma once

#include <pthread.h>

#include "base/intern.h"
#include "count/meter.h"

#define REGIONS_LIMIT 4096

struct region {
	struct calls calls;
	uint64_t depth;	     /* begins that have not ended */
	uint64_t stray_ends; /* ends without a begin */
	uint64_t unread;     /* calls left out, as the counters could not be read */
	bool has_start;
	struct reading start[]; /* a snapshot */
};

struct thread {
	struct meter meter;
	/* Held by the thread while it changes its regions, and by another that looks at them. */
	pthread_mutex_t lock;
	struct intern names; /* their numbers index @regions */
	struct VEC_OF(struct region *) regions;
	uint16_t guesses[64]; /* of those numbers, by the hash of a name's address */
	bool too_many_regions;
	struct reading *snapshot;
	struct reading *spare; /* two more snapshots */
	struct reading *difference;
};

/* For the calling thread. NULL when out of memory. */
struct thread *thread_new(const struct event_list *list, uint64_t flags);
void thread_free(struct thread *thread);

/* Only the thread itself calls these. They return what the markers of tacho.h do. */
int thread_begin(struct thread *thread, const char *name);
int thread_end(struct thread *thread, const char *name);

/* Takes the cheapest call of its only region as the cost of measuring, and drops the region. */
void thread_take_overhead(struct thread *thread);

/* Adds the regions of @from to those of @into. Both have ended. */
void thread_merge(struct thread *into, const struct thread *from);

/* Adds its rows and notes. The caller holds its lock. */
void thread_report(const struct thread *thread, struct result *result);
