/*
 * Probes as temporary events of tracefs, which all threads share. The uprobe PMU would make a probe
 * for each thread; removing one takes a tenth of a second, during which no other can be made.
 */
#pragma once

#include "capture/function/sites.h"

struct definitions {
	int tracefs, list; /* the directory, and its uprobe_events */
	char group[48];
	/* An event for each probe, which keeps it in place while those of threads come and go. */
	struct VEC_OF(int) anchors;
};

/*
 * Where tracefs is not mounted it mounts one that only this process sees, so the process must have
 * one thread. Close it even after a failure.
 */
int definitions_open(struct definitions *definitions, struct tacho_error *err);

/* Sets each site's id. The probes are then in the task @tid, which is 0 for the caller. */
int definitions_add(struct definitions *definitions, struct probed_function *function, pid_t tid,
		    struct tacho_error *err);

/* Close every other event of the probes first. It is slow. */
void definitions_close(struct definitions *definitions);
