/* What the parts of a counting run share. */
#pragma once

#include <pthread.h>

#include "capture/counting.h"
#include "capture/counting/usage.h"
#include "count/group.h"
#include "host/task.h"
#include "target/spent.h"

/* One event at one site. */
struct slot {
	bool wanted;
	bool opened;
	bool evicted; /* pinned, and it lost its counter */
	struct reading now;
	struct reading reported; /* at the end of the last interval */
};

struct site_group {
	struct group group;
	struct VEC_OF(size_t) events; /* of its members */
};

/* A thread, or a CPU for as long as it stays online. It keeps its readings once closed. */
struct site {
	struct target_site at;
	struct scope scope;
	char comm[TASK_NAME_SIZE];
	bool shared; /* it has the events of the PMUs outside the cores, and no others */
	bool closed;
	bool closing_reported;
	struct VEC_OF(struct site_group) groups;
	struct slot slots[]; /* one for each event */
};

struct counted_event {
	struct event event; /* as the kernel took it */
	bool opened;	    /* anywhere */
	struct tacho_error refusal;
};

struct counted_cgroup {
	const char *name; /* NULL for whole CPUs */
	int fd;
};

/* A clock that stops for good when its CPU goes offline, as the CPU's other events do. */
struct cpu_witness {
	struct group clock;
	uint64_t enabled_ns; /* what it read at */
	uint64_t looked_ns;
};

struct counting {
	struct target *target;
	struct counting_options options;
	struct VEC_OF(struct counted_event) events;
	struct VEC_OF(struct ids) parts; /* for each count of a tally, the events that it sums */
	struct VEC_OF(struct counted_cgroup) cgroups;
	struct VEC_OF(struct site *) sites;
	struct VEC_OF(struct reading) scratch;
	struct VEC_OF(struct cpu_witness) witnesses;
	struct births *births;
	pthread_mutex_t lock; /* between its thread and the caller */
	struct usage usage;
	struct tacho_error kernel_denial, no_pmu;
	size_t descriptors_wanted;
	bool out_of_descriptors;
	bool was_suspended; /* which ended the tracing of births */
	bool in_guest;	    /* it is a VM, and an event of its PMU has opened */
	bool started;	    /* sites that open from now on are late */
	bool enabled, was_enabled;
	uint64_t enabled_at_ns;
	uint64_t earlier_active_ns; /* before the last pause */
	uint64_t reported_active_ns;
	uint64_t follow_ns; /* when to look next */
	size_t late_threads, missed_threads, changed_cpus;
	size_t traced_execs; /* of programs that would have gained privileges */
	struct spent spent;  /* by running tasks that are counted apart */
};

static inline void counting_unlock(struct counting **counting)
{
	pthread_mutex_unlock(&(*counting)->lock);
}

#define LOCK_UNTIL_RETURN(counting)                                                                \
	auto_call(counting_unlock) __attribute__((unused)) struct counting *locked =               \
		(pthread_mutex_lock(&(counting)->lock), (counting))

/* counting.c: the clock, and for how much of it the events have been enabled by @now. */
uint64_t counting_now(const struct counting *counting);
uint64_t counting_active_ns(const struct counting *counting, uint64_t now);

/* site.c */

/* These add a site and open its events. -ESRCH or -ENODEV if it has gone. */
int site_open_thread(struct counting *counting, const struct target_site *at);
int site_open_cpu(struct counting *counting, int cpu);
int site_open_shared(struct counting *counting);

void site_enable(const struct site *site, bool enable);
void site_read(struct counting *counting, struct site *site);
void site_close(struct site *site);

/* cpus.c: closes the sites of CPUs that went offline, and opens those that came. */
int cpus_add_witness(struct counting *counting, int cpu);
void cpus_follow(struct counting *counting, bool ask_witnesses);

/* threads.c: the same for threads that are counted apart. */
void threads_follow(struct counting *counting);
void threads_name(struct site *site);

/* Notes the threads and children that were seen late, or never. */
void threads_describe(const struct counting *counting, struct result *result);

/* births.c: a launched command's threads. Where it may not trace them, "births" stays NULL. */
void births_start(struct counting *counting);
void births_stop(struct counting *counting);

/* sum.c: the counts of @count sites that have one scope. 0 or -ENOMEM. */
int sum_sites(const struct counting *counting, struct site *const *sites, size_t count,
	      enum counting_period period, struct tallies *tallies, struct tally *tally);

/* Whether it could only ever read 0, as it happens in the kernel and the kernel is left out. */
bool event_is_blind(const struct event *event);
