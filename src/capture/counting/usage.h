/* What the kernel accounts to tasks without perf events, in procfs and rusage. */
#pragma once

#include "base/map.h"
#include "capture/tally.h"
#include "host/task.h"
#include "target/target.h"

enum usage_kind {
	USAGE_CPU_NS,
	USAGE_USER_NS,
	USAGE_SYSTEM_NS,
	USAGE_SWITCHES,
	USAGE_MIGRATIONS,
	USAGE_MINOR_FAULTS,
	USAGE_MAJOR_FAULTS,
	USAGE_KINDS
};

/* Each is NAN where the kernel does not say. */
struct usage_counts {
	double of[USAGE_KINDS];
};

struct usage_total {
	struct usage_counts now;
	struct usage_counts reported; /* at the end of the last interval */
};

/* All zeroes has not started, and then the calls do nothing. */
struct usage {
	const struct target *target;
	struct map threads; /* by tid */
	struct usage_total total;
	struct usage_counts at_start;
	uint64_t children_faults;
	bool from_exec; /* it covers all of a launched command's life */
	bool inexact;	/* work was done by threads or children that were not seen to the end */
	bool from_rusage;
	bool migrations_partial; /* rusage has none, so those after the last looks are missing */
};

void usage_start(struct usage *usage, const struct target *target, bool from_exec);

/* The more often, the less is missed of threads that end. */
void usage_look(struct usage *usage);

/* A look at a descendant's thread, which usage_look() does not find. */
void usage_look_at(struct usage *usage, struct task_id id);

/* An exec has given another thread the first one's @id. */
void usage_hand_over(struct usage *usage, struct task_id id);

/* A last look at a thread that has exited, and has not been collected yet. */
void usage_end_thread(struct usage *usage, struct task_id id);

/* Fills user_time and system_time and, with @substitutes, the counts that perf events did not. */
void usage_fill(const struct usage *usage, bool interval, bool substitutes, struct tally *tally);

void usage_end_interval(struct usage *usage);
void usage_forget_ended(struct usage *usage);
void usage_free(struct usage *usage);
