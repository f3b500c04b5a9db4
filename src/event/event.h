/* Events, and the lists in which users name them. The syntax is in docs/events.md. */
#pragma once

#include <linux/perf_event.h>
#include <tacho.h>

#include "base/cleanup.h"
#include "host/pmu.h"

#define EVENT_SEE_LIST "'tacho list' shows the events of this machine"
#define EVENT_MODIFIERS "ukhGHIDeWpPSb"
#define EVENT_SOURCES_LIMIT 4

/* An attr.type that no kernel has, for the times that tacho takes itself. */
#define EVENT_TYPE_TIME UINT32_MAX

enum event_time {
	EVENT_DURATION,
	EVENT_USER_TIME,
	EVENT_SYSTEM_TIME,
};

/*
 * One perf_event_attr. A name that several PMUs serve, as "cycles" on a hybrid CPU, gives an
 * event for each, and these share their @request.
 */
struct event {
	const char *name; /* as the user spelled it */
	size_t request;	  /* which of the list's names it came from, counting from 0 */
	size_t leader;	  /* the index of its group's first event; a group's events are adjacent */
	struct perf_event_attr attr; /* what to count; whoever opens it adds how */
	const struct pmu *pmu;	     /* NULL for software events, and on a machine without a PMU */
	const char *missing_pmu;     /* the PMU that it needs and this machine lacks, or NULL */
	bool no_code;		     /* a portable name for which this core has no event */
	bool weak;		     /* by :W: it leaves its group if there is no room in it */
	bool some_cores;	     /* it counts on one of a hybrid CPU's core types */
	double scale;		     /* from a raw count to @unit */
	const char *unit;	     /* NULL for a plain count */
	bool levels_chosen;	     /* by :u, :k or :h, so event_open() may not change them */
	bool most_precise;	     /* event_open() lowers attr.precise_ip until it is accepted */
	bool kernel_denied;	     /* event_open() had to leave the kernel out */
	bool late_cloexec;	     /* the kernel is too old to open it close-on-exec */
};

struct events VEC_OF(struct event);

/* All zeroes is an empty list. */
struct event_list {
	struct events events;
	size_t requests;
	struct pmus pmus;
	struct arena arena;
	/* For the sources of names.h. Set before the first parse; NULL means the usual. */
	const char *cpu_id;
	const char *tables;
	void *source_states[EVENT_SOURCES_LIMIT];
};

/*
 * Adds the events of @text, such as "cycles:u,{instructions,cpu/event=0xc4/}". It opens nothing,
 * so a name is accepted even if this machine cannot count it. A failure is the user's mistake,
 * unless it is -ENOMEM, -EACCES or -ENODEV, and leaves the list as it was.
 */
int event_list_parse(struct event_list *list, const char *text, struct tacho_error *err);

void event_list_free(struct event_list *list);
#define auto_event_list auto_call(event_list_free)

static inline struct event event_of_type(uint32_t type, uint64_t config)
{
	return (struct event){
		.attr = { .size = sizeof(struct perf_event_attr), .type = type, .config = config },
		.scale = 1,
	};
}

static inline bool event_is_generic(const struct event *event)
{
	return event->attr.type == PERF_TYPE_HARDWARE || event->attr.type == PERF_TYPE_HW_CACHE;
}

/* On a hybrid CPU, the upper half of the config names the type of core. */
static inline void event_set_generic(struct event *event, uint32_t type, uint64_t config)
{
	event->attr.type = type;
	event->attr.config = config;
	if (event->some_cores)
		event->attr.config |= (uint64_t)event->pmu->type << PERF_PMU_TYPE_SHIFT;
}

static inline bool event_is_software(const struct event *event, enum perf_sw_ids id)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == id;
}

/* Whether it counts time, so that its samples come from a timer. */
static inline bool attr_is_clock(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_TASK_CLOCK ||
						    attr->config == PERF_COUNT_SW_CPU_CLOCK);
}

static inline bool event_is_clock(const struct event *event)
{
	return attr_is_clock(&event->attr);
}

static inline bool attr_counts_cycles(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE &&
	       (uint32_t)attr->config == PERF_COUNT_HW_CPU_CYCLES;
}

/* Whether its samples stand for CPU time, and have the address at which an interrupt came. */
static inline bool attr_interrupts_in_time(const struct perf_event_attr *attr)
{
	return !attr->precise_ip && (attr_is_clock(attr) || attr_counts_cycles(attr));
}

/* Whether it happens only in the kernel, so that it reads 0 when the kernel is left out. */
static inline bool event_needs_kernel(const struct event *event)
{
	return event->attr.type == PERF_TYPE_TRACEPOINT ||
	       event_is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
	       event_is_software(event, PERF_COUNT_SW_CPU_MIGRATIONS) ||
	       event_is_software(event, PERF_COUNT_SW_CGROUP_SWITCHES);
}

/* Whether a core PMU does the counting, or would if there were one. */
static inline bool event_needs_core_pmu(const struct event *event)
{
	if (event->pmu)
		return event->pmu->core;
	return event_is_generic(event) || event->attr.type == PERF_TYPE_RAW;
}

/* Whether it may be opened on @cpu, which is -1 for a task wherever it runs. */
static inline bool event_covers_cpu(const struct event *event, int cpu)
{
	return cpu < 0 || !event->pmu || !event->pmu->cpus.len ||
	       ids_contain(&event->pmu->cpus, cpu);
}
