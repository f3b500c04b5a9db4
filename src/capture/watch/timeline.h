/*
 * What was seen of each thread of a program. The kernel counts a thread's time on a CPU and in the
 * run queue exactly; what it was blocked on is sampled, each look standing for the time since the
 * one before. Times are in seconds.
 */
#pragma once

#include "base/intern.h"
#include "capture/watch/wait.h"

/* A run has at most this many slices: when they are full, neighbours merge. */
#define TIMELINE_SLICES 64

struct slice {
	float run;	/* counted by the kernel */
	float runnable; /* sampled, like the next */
	float blocked[WAIT_KINDS];
};

struct wait_total {
	uint32_t wait;	/* see timeline_wait() */
	double seconds; /* sampled */
};

/* What the kernel counted while it was watched. */
struct usage {
	double user, kernel; /* in ticks of 10 ms, so that only their ratio is of use in a thread */
	uint64_t faults, major_faults;
};

struct thread_history {
	struct task_id id;
	char name[TASK_NAME_SIZE];
	double run, queued;
	struct usage usage;
	uint64_t switches, migrations;
	uint64_t looks;
	bool cut_short; /* it was gone before its final counts could be read */
	size_t first_slice;
	struct VEC_OF(struct slice) slices;
	struct VEC_OF(struct wait_total) waits;
};

/* Why the program may not have had the CPUs that it wanted. NAN or 0 where unknown. */
struct cpu_supply {
	int allowed_cpus;
	double busy;	  /* time that any process ran on the allowed CPUs */
	double stolen;	  /* time that the hypervisor withheld them */
	double throttled; /* time that a cgroup's quota held the program's group back */
	double quota_cpus;
	char *cgroup; /* the directory of the group with that quota */
};

struct timeline {
	double elapsed;
	double slice_width;
	uint64_t rounds;				/* of looks at every thread */
	struct VEC_OF(struct thread_history *) threads; /* in order of first sight */
	struct intern waits;
	struct usage total; /* with that of threads and children too short-lived to be seen */
	struct cpu_supply supply;
	pid_t denied;		 /* a thread whose system call could not be read, or 0 */
	bool lacked_descriptors; /* so some looks were not taken */
	size_t survivors;	 /* processes that outlived the command */
	pid_t survivor;		 /* one of them */
	bool children_hidden;	 /* the kernel lists no children */
	bool migrations_hidden;
};

struct thread_history *timeline_add_thread(struct timeline *timeline, struct task_id id);

/* Moves the end of the run on to @elapsed. */
void timeline_advance(struct timeline *timeline, double elapsed);

/* The number of @wait, for timeline_add_look(); or -ENOMEM. */
int64_t timeline_know_wait(struct timeline *timeline, const struct wait *wait);
const struct wait *timeline_wait(const struct timeline *timeline, uint32_t number);

#define TIMELINE_RUNNABLE (-1)

/* Records that for the last @seconds @thread was in wait number @wait, and ran for @run of them. */
int timeline_add_look(struct timeline *timeline, struct thread_history *thread, int64_t wait,
		      double seconds, double run);

/* The thread's slice number @index of the run; an empty one outside its life. */
const struct slice *thread_slice(const struct thread_history *thread, size_t index);

/* The sum of all its slices. */
struct slice thread_whole_life(const struct thread_history *thread);

/* The time for which the looks in @slice stand. */
double slice_seconds(const struct slice *slice);

void timeline_free(struct timeline *timeline);
