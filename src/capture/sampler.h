/* Inside a capture: the events, opened on every task and CPU, and a ring for each CPU. */
#pragma once

#include "capture/capture.h"
#include "event/event.h"
#include "stream/ring.h"

/* With its control page, what any user may lock for each CPU by default. */
#define SAMPLER_RING_SIZE (512 << 10)

struct sampled_event {
	struct event asked;
	struct event used; /* the timer, where it stands in for cycles */
	bool opened;	   /* somewhere, so @used is settled */
};

struct sampler_descriptor {
	int fd;
	uint32_t event;
};

struct sampler_cpu {
	int number;
	struct VEC_OF(struct sampler_descriptor)
		descriptors; /* all write to the first one's ring */
	size_t polled;	     /* which of them */
	struct ring ring;
};

/* All zeroes is a closed one. */
struct sampler {
	struct target *target;
	struct event_list list;
	struct VEC_OF(struct sampled_event) events;
	bool has_tracker; /* the last event takes no samples: it only follows tasks and maps */
	struct VEC_OF(struct sampler_cpu) cpus;
	struct pollfd *polls; /* one for each CPU */
	size_t descriptors_wanted;
	bool out_of_descriptors;

	/* What it had to settle for. */
	struct tacho_error no_cycles; /* why the timer stands in; an empty message if it does not */
	uint64_t frequency_limit;     /* 0 unless it lowered a frequency */
	size_t ring_size;
};

static inline bool attr_counts_cycles(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE &&
	       (uint32_t)attr->config == PERF_COUNT_HW_CPU_CYCLES;
}

static inline bool attr_counts_time(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* Chooses the events and their attributes. */
int sampler_plan(struct sampler *sampler, struct target *target,
		 const struct capture_request *requests, size_t count, struct tacho_error *err);

/* Opens them, maps the rings, and adds the events to @recording. They do not run yet. */
int sampler_open(struct sampler *sampler, struct recording *recording, struct tacho_error *err);

void sampler_enable(const struct sampler *sampler, bool enable);

/* Stops polling the descriptors of tasks that have ended, which would be ready for ever. */
void sampler_update_polls(struct sampler *sampler);

struct sampler_counts {
	uint64_t running_ns; /* how long the first event asked for was on a CPU */
	uint64_t lost;	     /* 0 on kernels that do not count it */
};

struct sampler_counts sampler_read(const struct sampler *sampler);

void sampler_free(struct sampler *sampler);
