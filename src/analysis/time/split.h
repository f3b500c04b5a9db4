/*
 * Where the time of a program's threads went.
 * docs/diagnose.md has the method. Times are seconds.
 */
#pragma once

#include <math.h>

#include "analysis/time/places.h"
#include "capture/watch/timeline.h"
#include "result/result.h"

enum time_use {
	USE_USER,
	USE_KERNEL,
	USE_CPU_WAIT,
	USE_DISK,
	USE_NETWORK,
	USE_PIPE,
	USE_LOCK,
	USE_SLEEP,
	USE_OTHER,
	USE_IDLE, /* waits that hold nothing up; all before it is working time */
	TIME_USES,
};

/* This many threads have their time split slice by slice too. */
#define THREADS_WITH_PHASES 32

struct thread_split {
	const struct thread_history *history;
	double seconds[TIME_USES];
	double stolen;	  /* the part of its wait for a CPU that the hypervisor caused */
	double io_kernel; /* the part of its kernel time that went into IO */
	/* The looks that found it blocked, times this, add up to the time that it truly was. */
	double scale;
	double sampled[WAIT_KINDS]; /* before scaling, like the next */
	double working[WAIT_KINDS]; /* the part that held work up */
	double in_turns;   /* the part of its working waits for conditions that are locks */
	double work_ahead; /* of the slice that is being judged */
	bool takes_turns;
	/* For the busiest few: in each slice of the run, the waits that held work up. Else NULL. */
	struct slice *phases;
};

/* One wait, summed over the threads whose work it held up. */
struct wait_cost {
	const struct wait *wait;
	enum time_use use;
	double seconds;
	size_t threads;
	size_t objects;		 /* if it stands for one call on many files or sockets; else 0 */
	char *pattern;		 /* what their names have in common, and an asterisk */
	struct wait_place place; /* for the caller to set */
};

struct time_split {
	const struct timeline *timeline;
	struct VEC_OF(struct thread_split) threads; /* the busiest first */
	struct thread_split unseen;	       /* what ran between two looks; it has no history */
	struct VEC_OF(struct wait_cost) waits; /* the longest first */
	double seconds[TIME_USES];
	double working; /* the sum of all uses but idle */
	double stolen, io_kernel;
	double lock_running; /* the CPU time that went into contending for locks */
	double lock_queued;  /* the wait for a CPU on which to contend */
	double faults;	     /* the kernel time that page faults took */
};

/*
 * @fault_seconds is the kernel time that page faults took, which is not IO. @timeline must outlive
 * the split. 0 or -ENOMEM.
 */
int time_split(const struct timeline *timeline, double fault_seconds, struct time_split *split);
void time_split_free(struct time_split *split);

static inline double time_running(const double seconds[TIME_USES])
{
	return seconds[USE_USER] + seconds[USE_KERNEL];
}

double time_working(const double seconds[TIME_USES]);

/* The time on a CPU that was not for IO or a lock. */
static inline double time_computing(const struct time_split *split)
{
	return time_running(split->seconds) - split->io_kernel - split->lock_running;
}

/* The CPU time of other processes on the CPUs that the program may use. NAN if it is unknown. */
static inline double time_of_others(const struct time_split *split)
{
	double busy = split->timeline->supply.busy;

	return busy > 0 ? max_of(busy - time_running(split->seconds), 0) : NAN;
}

/* @seconds as a share of the working time. */
static inline double time_percent(const struct time_split *split, double seconds)
{
	return split->working > 0 ? 100 * seconds / split->working : 0;
}

/* The same without the wait for a CPU, which hides nothing of what is worth changing. */
static inline double time_percent_unqueued(const struct time_split *split, double seconds)
{
	double rest = split->working - split->seconds[USE_CPU_WAIT];

	return rest > 0 ? 100 * seconds / rest : 0;
}

/* What @thread, which has phases, did in slice @index of the run. Gives the sum. */
double time_in_phase(const struct thread_split *thread, size_t index, double seconds[TIME_USES]);

/* Fills "time", "threads", "waits" and "timeline", and notes what the looks could not see. */
void time_add_tables(const struct time_split *split, struct result *result);

/* The lock's name, or else the file or the address. NULL if there is none. */
static inline const char *wait_cost_object(const struct wait_cost *cost)
{
	if (cost->objects)
		return cost->pattern;
	return cost->place.lock ?: cost->wait->object[0] ? cost->wait->object : NULL;
}

/* Adds the one finding that says what limits the program. */
void time_add_verdict(const struct time_split *split, struct result *result);
