/* When the tracer's thread takes its rounds. All of this is for that thread to call. */
#pragma once

#include <stdint.h>
#include <time.h>

struct pace {
	timer_t alarm;
	uint64_t interval_ns; /* as asked for */
	uint64_t gap_ns;      /* the same, or longer where rounds cost much */
	uint64_t next_ns;
	uint64_t used_ns; /* of the thread's CPU time */
};

/*
 * From now on a signal ends whatever the thread waits in once a round is due, since a thread in
 * uninterruptible sleep does not stop. 0 or a negative errno.
 */
int pace_start(struct pace *pace, uint64_t frequency);

/* Call it as a round begins. */
void pace_plan_next(struct pace *pace, uint64_t now);

void pace_stop(const struct pace *pace);
