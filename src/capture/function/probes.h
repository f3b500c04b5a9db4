/* One function's probes on one thread, in a group with the events that they sample. */
#pragma once

#include "capture/function/pairing.h"
#include "capture/function/sites.h"
#include "count/calls.h"
#include "count/group.h"
#include "stream/ring.h"

#define PROBES_SMALLEST_RING ((size_t)64 << 10)

struct probes {
	const struct probed_function *function;
	struct group group; /* the probes, in the order of the sites, and then the events */
	struct ring ring;
	struct recording layout;
	struct columns columns;
	struct VEC_OF(size_t) column_of; /* for each event in the group */
	struct reading *start;		 /* for each column, of the call in progress */
	uint64_t hits[PROBE_SITES_LIMIT];
	uint64_t lost_hits;
	bool displaced; /* the group was not always on the counters */
	struct pairing pairing;
	struct calls calls;
};

/* Starts counting on the thread @tid. @probes is all zeroes; close it even after a failure. */
int probes_open(struct probes *probes, const struct probed_function *function,
		const struct event_list *list, pid_t tid, size_t ring_size,
		struct tacho_error *err);

/* Adds the hits that are waiting to @probes->calls. */
void probes_drain(struct probes *probes);

/* Stops counting, and accounts for the last hits. */
void probes_finish(struct probes *probes);

void probes_close(struct probes *probes);
