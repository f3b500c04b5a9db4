/* One look at one thread. */
#pragma once

#include "capture/watch/timeline.h"

/* A thread that is being followed, with its counts at the last look. All zeroes if it is new. */
struct followed_thread {
	struct task_id id;
	struct thread_history *history;
	struct task_schedule schedule;
	struct task_stat stat;
	int64_t migrations;
	bool blocked;
	bool has_waited;
	uint32_t wait; /* the latest */
	struct wait_memory memory;
	double unpaid_queue; /* time in the run queue that its schedstat does not show yet */
};

enum look {
	LOOK_ASLEEP, /* as it was the last time */
	LOOK_ACTIVE, /* so it may have started threads or children */
	LOOK_ZOMBIE,
	LOOK_GONE,
};

/* Takes the counts from before the run. Fails if they cannot be read. */
int look_first(struct followed_thread *thread);

/* Adds the last @seconds of @thread to @timeline. An enum look, or -ENOMEM. */
int look_again(struct followed_thread *thread, struct timeline *timeline, double seconds,
	       bool last);
