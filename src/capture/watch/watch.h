/*
 * Follows a target's threads and children through procfs, which needs no privilege and no perf
 * events, and never stops them. It takes at most a fortieth of one CPU: with many threads it looks
 * less often.
 */
#pragma once

#include "capture/watch/timeline.h"
#include "target/target.h"

struct watch;

/* The target must not be CPUs. */
int watch_open(const struct target *target, struct watch **opened, struct tacho_error *err);

/* Takes the first look. Call it just before target_start(). */
int watch_start(struct watch *watch, struct tacho_error *err);

/* Follows a descendant that procfs may not lead to, as its parent has exited. */
void watch_adopt(struct watch *watch, pid_t pid);

/* Is told of each look at a thread. */
struct wait_observer {
	/* The last @seconds count as spent in @wait. Unless it @has_run, it is the same one still.
	 */
	void (*blocked)(void *context, struct task_id id, const struct wait *wait, double seconds,
			bool has_run);
	void (*unblocked)(void *context, struct task_id id, bool gone);
	void *context;
};

/* With @closely, it looks as often as its budget allows. */
void watch_observe(struct watch *watch, struct wait_observer observer, bool closely);

/* Looks at every thread if that is due. Gives the time until it next is. */
uint64_t watch_poll(struct watch *watch);

/* Takes the last look, once the run has ended. Fails only if memory ran out. */
int watch_stop(struct watch *watch, struct tacho_error *err);

const struct timeline *watch_timeline(const struct watch *watch);

/* The threads that are alive. */
size_t watch_thread_count(const struct watch *watch);

void watch_free(struct watch *watch);
DEFINE_RELEASE(struct watch, watch_free)
