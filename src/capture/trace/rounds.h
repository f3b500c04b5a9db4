/* The tracer at work: in each round it stops the threads that can run, one sample each. */
#pragma once

#include "capture/trace/family.h"
#include "capture/trace/mailbox.h"

struct rounds_plan {
	const struct recorded_event *event;
	struct family family;
	struct mailbox *mailbox;
	pid_t tacho;
	pid_t command; /* the launched one, or 0 */
};

/*
 * Samples until the mailbox says to stop, or tacho is dead. The calling thread must then end,
 * which lets go of any thread that it still holds.
 */
void rounds_run(struct rounds_plan *plan);
