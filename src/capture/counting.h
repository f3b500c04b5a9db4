/*
 * Counting events on a live target. A run goes
 *
 *	counting_open, target_start, (target_wait, counting_follow) until it ends, counting_read
 */
#pragma once

#include "capture/tally.h"
#include "event/event.h"
#include "target/target.h"

struct counting_options {
	enum split split; /* a split by CPU, core, die, socket or node needs TARGET_CPUS */
	bool intervals;	  /* it will be read while the target runs */
	bool endless;	  /* it is never read in total, so what has ended can be forgotten */
	bool paused;	  /* it counts nothing until counting_enable() */
	bool no_inherit;  /* threads and processes that start later are left out */
	bool each_pmu; /* a count for each event of the list, not each request: no sum over PMUs */
	bool substitutes; /* take from rusage and procfs what perf events are denied */
	/* In place of the target's cgroup, each a scope of its own; "" is none. They must last. */
	struct names cgroups;
	bool cgroup_per_request; /* the first has the first request alone, and so on */
};

struct counting;

/*
 * Opens @list's groups on @target; both must outlive the counting. A launched command is counted
 * from its exec, and any other target from now. Events of PMUs outside the cores count for the
 * whole machine, whatever the target. An event that the kernel refuses is no failure: its counts
 * are absent, with a gap, and the rest of its group goes on. Running out of descriptors is one.
 */
int counting_open(struct target *target, const struct event_list *list,
		  const struct counting_options *options, struct counting **opened,
		  struct tacho_error *err);
void counting_free(struct counting *counting);
DEFINE_RELEASE(struct counting, counting_free)
#define auto_counting auto_release(counting_free)

/* 0 if any event is being counted; else the negative errno of the first refusal, and its cause. */
int counting_check(const struct counting *counting, struct tacho_error *err);

void counting_enable(struct counting *counting, bool enable);

/*
 * Follows threads and CPUs that come and go. Gives how long the caller may wait before the next
 * call, in nanoseconds. It need not be called for a command or tasks that are not split.
 */
uint64_t counting_follow(struct counting *counting);

enum counting_period {
	COUNTING_TOTAL,	   /* since the start */
	COUNTING_INTERVAL, /* since the last such read, with the tallies' time set */
};

/*
 * Adds a tally for each scope: just one if there is no split. Its counts are in the list's order,
 * one for each request (or event, with each_pmu). When split, a scope lacks the events that were
 * not opened there, as a CPU lacks another socket's memory controller.
 */
int counting_read(struct counting *counting, enum counting_period period, struct tallies *tallies,
		  struct tacho_error *err);

/* Notes the threads and CPUs that were counted for part of the run only. */
void counting_describe(const struct counting *counting, struct result *result);
