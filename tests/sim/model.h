/* What the parts of the simulated kernel share. */
#pragma once

#include <limits.h>

#include "base/text.h"
#include "description.h"
#include "host/kernel.h"

struct sim_pmu {
	const char *name;
	uint32_t type;
	struct json_object *facts;
	struct ids cpus;
	bool some_cores; /* it is one of a hybrid CPU's */
};

/* A figure of the real event, and what it has become on the simulated machine so far. */
struct sim_total {
	uint64_t real;
	double simulated;
};

struct sim_event {
	struct perf_event_attr attr; /* as it was asked for */
	pid_t pid;
	int cpu;
	unsigned long flags;
	int fd;
	struct sim_event *leader;  /* itself, if it leads */
	const struct sim_pmu *pmu; /* NULL if the real kernel serves it */
	uint64_t code;		   /* what the driver would program */
	uint64_t counters;	   /* those it may use; none if it needs none */
	double rate;		   /* per nanosecond */
	bool enabled;
	double share; /* of a leader: how much of the time its group is on the counters */
	struct sim_total count, running;
};

struct sim_events VEC_OF(struct sim_event *);

struct sim_machine {
	struct json_object *facts;
	struct ids cpus;
	struct VEC_OF(struct sim_pmu) pmus;
	struct sim_events events; /* in the order opened */
	char root[PATH_MAX];	  /* holds "sys" and "proc" */
};

/* tree.c */
void tree_create(struct sim_machine *machine);
void tree_remove(const struct sim_machine *machine);

/* cpuid.c */
bool cpuid_read(const struct sim_machine *machine, uint32_t leaf, uint32_t registers[4]);

/* admission.c: the checks that the kernel makes of any event, before and after its driver's. */
int admit_request(const struct sim_machine *machine, struct perf_event_attr *attr);
int admit_place(const struct sim_machine *machine, const struct sim_event *event);

/* driver.c: finds the event's PMU and fills in its code, counters and rate; or refuses it. */
int driver_accept(const struct sim_machine *machine, struct sim_event *event);

/* The code of a generic hardware event, or 0. */
uint64_t driver_generic_code(const struct sim_pmu *pmu, uint64_t config);

/* schedule.c */

/* The counters that an event of @code may use. */
uint64_t schedule_constraint(const struct sim_pmu *pmu, uint64_t code);

/* Whether the group would still fit an otherwise idle PMU with @event added. */
bool schedule_group_fits(const struct sim_machine *machine, const struct sim_event *event);

/* Shares out the counters again, now that @started competes for them. */
void schedule_start(const struct sim_machine *machine, const struct sim_event *started);

/* backing.c: the real event behind a simulated one. */
int backing_open(const struct sim_event *event);

/* Turns what the real kernel read for @event into the simulated machine's figures. */
void backing_convert(const struct sim_machine *machine, struct sim_event *event, uint64_t *words);

/* log.c: adds a line to the file that TACHO_SIM_LOG names, if it names one. */
void log_open(const struct sim_event *event, int group_fd, int status);

/* host/kernel.c, compiled under other names. */
int real_perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
		   unsigned long flags);
ssize_t real_read(int fd, void *buffer, size_t size);
int real_ioctl(int fd, unsigned long request, unsigned long argument);
void real_close(int fd);

static inline bool is_sampling(const struct sim_event *event)
{
	return event->attr.sample_period != 0;
}
