/* Events that the kernel starts, stops and schedules together, at one place. */
#pragma once

#include <sys/types.h>

#include "count/reading.h"
#include "event/event.h"

/* Set the first part, leave the rest zero, and add the events. It starts disabled. */
struct group {
	pid_t tid; /* these three as for perf_event_open() */
	int cpu;
	unsigned long flags;
	bool inherit; /* it covers the threads and children that the task starts */
	bool enable_on_exec;
	bool read_singly; /* a read() for each event: quicker for a group of one */

	/* Others may close its descriptors and reuse the numbers, so it checks whose they are. */
	bool guarded;

	struct VEC_OF(int) fds;	     /* the leader first */
	struct VEC_OF(uint64_t) ids; /* the kernel's, if guarded; the first is 0 once it is lost */
	struct VEC_OF(uint64_t) buffer;
};

/*
 * Opens @event with event_open(), which may change it, as the next member. If that fails the group
 * is as it was, and @err has the cause alone, as event_explain() gives it.
 */
int group_add(struct group *group, struct event *event, struct tacho_error *err);

/* These give 0 or a negative errno, and do nothing to an empty group. */
int group_enable(const struct group *group);
int group_disable(const struct group *group);

/*
 * Fills a reading for each member, in the order added. A failure leaves them as they were.
 * -ENODATA is for a pinned group that lost its counters, and -EBADF for a guarded one that lost its
 * descriptors, which it then never touches again.
 */
int group_read(const struct group *group, struct reading *readings);

/* Closes the members, which leaves the group empty. */
void group_close(struct group *group);
