/* Counts as analyses take them, whether from a live run or from the output of perf stat. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/cleanup.h"
#include "base/intern.h"
#include "result/result.h"

enum split {
	SPLIT_NONE,
	SPLIT_CPU,
	SPLIT_CORE,
	SPLIT_DIE,
	SPLIT_SOCKET,
	SPLIT_NODE,
	SPLIT_THREAD,
};

/* Whose work was counted. Only the fields that the split names are set; the others are 0. */
struct scope {
	enum split split;
	int cpu;
	int socket, die, core; /* a core is within a die, and a die within a socket */
	int node;
	int cpus; /* how many a core, die, socket or node sums */
	pid_t tid;
	const char *comm;   /* may be NULL */
	const char *cgroup; /* NULL unless the counts are a cgroup's, whatever the split */
};

/* An order for the scopes of one split. */
int scope_compare(const struct scope *a, const struct scope *b);

/* Why counts are absent, replaced or partial. */
struct gap {
	const char *cause;
	const char *remedy;
};

struct count {
	const char *event;  /* as the user or the file spelled it */
	size_t request;	    /* of the event list; in a file, its place in the tally */
	const char *pmu;    /* if it is the count of one among the PMUs that serve the name */
	struct value value; /* summed over its PMUs and places, scaled, and in the event's unit */
	double running_ns;  /* NAN where unknown, as are the next two */
	double running_percent;
	double spread_percent; /* the standard error of the mean of repeated runs */
	const char *source;    /* NULL for perf events; else "rusage" or "procfs" */
	bool user_only;	       /* the kernel's part was denied */
	bool machine_wide;     /* its PMU cannot follow the target, so it counts for everyone */
	bool maybe_filtered;   /* it is 0 in a VM, whose hypervisor may hold it there */
	struct gap gap;	       /* a NULL cause if there is none */
};

/* The counts of one scope during one period. */
struct tally {
	struct scope scope;
	size_t run;	/* counting from 1 in a file that has several; else 0 */
	double time;	/* the interval's end, in seconds from the start; NAN for a whole run */
	double seconds; /* the period's length; NAN where unknown */
	bool seconds_estimated;
	bool whole_cpus; /* all that CPUs did was counted, so its clocks include idle time */
	struct VEC_OF(struct count) counts;
};

/* In order of run, time and scope. All zeroes is empty. */
struct tallies {
	struct tally *at;
	size_t len, cap;
	struct intern strings; /* all that the tallies point to */
};

void tallies_free(struct tallies *tallies);
#define auto_tallies auto_call(tallies_free)

/* A copy that lasts as long as @tallies; NULL for NULL. "" when out of memory. */
const char *tallies_string(struct tallies *tallies, const char *text);

/* A count of @event that has no value yet. */
static inline struct count count_of(const char *event)
{
	return (struct count){ .event = event,
			       .value.quality = QUALITY_NOT_COUNTED,
			       .running_ns = NAN,
			       .running_percent = NAN,
			       .spread_percent = NAN };
}

/*
 * Gives @value, in the event's own unit (msec for the clocks), to the counts of the generic event
 * @event that have none, and marks them as from @source, which must last. An absent @value does
 * nothing.
 */
void tally_substitute(struct tally *tally, const char *event, struct value value,
		      const char *source);

/* Sets the keys that say where a row belongs: "time", "cpu", "socket", "tid", "cgroup"... */
void tally_label_row(const struct tally *tally, struct row *row);
