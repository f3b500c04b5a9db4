/* Inside a capture: the events, opened on every task and CPU, and a ring for each CPU. */
#pragma once

#include "capture/capture.h"
#include "event/event.h"
#include "stream/ring.h"

/* With its control page, what any user may lock for each CPU by default. */
#define SAMPLER_RING_SIZE (512 << 10)

#define SAMPLER_GROUP_FORMAT (PERF_FORMAT_GROUP | PERF_FORMAT_ID)

enum event_role {
	EVENT_SAMPLED,
	EVENT_COUNTED, /* its group's leader reads it at each sample */
	EVENT_TRACKER, /* it only follows tasks and maps; always the last */
	EVENT_OFF_CPU, /* never opened: tacho makes its samples */
};

struct sampled_event {
	struct event asked;
	struct event used; /* the timer, where it stands in for cycles */
	struct capture_request request;
	enum event_role role;
	bool opened; /* somewhere, so @used is settled */
};

struct sampler_descriptor {
	int fd;
	uint32_t event;
};

struct sampler_descriptors VEC_OF(struct sampler_descriptor);

struct sampler_cpu {
	int number;
	struct sampler_descriptors descriptors; /* all write to the first one's ring */
	size_t polled;				/* which of them */
	struct ring ring;
	uint64_t busy_ns; /* when its ring was last seen to hold records */
};

/* All zeroes is a closed one. */
struct sampler {
	struct target *target;
	struct event_list list;
	struct VEC_OF(struct sampled_event) events;
	bool has_tracker;
	struct VEC_OF(struct sampler_cpu) cpus;
	size_t descriptors_wanted;
	bool out_of_descriptors;
	uint64_t moved_ns; /* when tacho last tried to step aside */

	/* Why it last failed to open an event, and which. */
	struct tacho_error refusal;
	size_t refused;

	/* What it had to settle for. */
	struct tacho_error no_cycles; /* why the timer stands in; an empty message if it does not */
	struct names left_out;	      /* optional members of groups */
	uint64_t frequency_limit;     /* 0 unless it lowered a frequency */
	size_t ring_size;
	bool ring_was_cut;
	bool follows; /* groups are not inherited, and must be opened for each thread */
	bool traces;  /* nothing is open: ptrace stands in for the first event */
};

static inline bool attr_reads_counts(const struct perf_event_attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_READ;
}

/* Whether @event is one of those that tell of tasks and maps, and time the target. */
static inline bool sampler_tracks(const struct sampler *sampler, const struct sampled_event *event)
{
	return sampler->has_tracker ? event->role == EVENT_TRACKER : event->asked.request == 0;
}

/* Chooses the events and their attributes. */
int sampler_plan(struct sampler *sampler, struct target *target,
		 const struct capture_request *requests, size_t count, struct tacho_error *err);

/* After a denial: whether ptrace can give what the first event asks for, and the plan for that. */
bool sampler_can_trace(const struct sampler *sampler);
int sampler_plan_tracing(struct sampler *sampler, struct recording *recording);

void sampler_use_timer(struct event *event);

/* Opens them, maps the rings, and adds the events to @recording. They do not run yet. */
int sampler_open(struct sampler *sampler, struct recording *recording, struct tacho_error *err);

/* Adds the events to @recording, and an id to each that is not open. 0 or -ENOMEM. */
int sampler_list_events(const struct sampler *sampler, struct recording *recording);

/* Has an open event write to the ring of @cpu, and adds its id to @recording. */
int sampler_connect(const struct sampler_cpu *cpu, struct sampler_descriptor descriptor,
		    struct recording *recording, struct tacho_error *err);

void sampler_enable(const struct sampler *sampler, bool enable);

/* Fills one of @polls for each CPU, leaving tasks that have ended: they are ready for ever. */
void sampler_update_polls(struct sampler *sampler, struct pollfd *polls);

/* Call it before the rings are drained. Moves tacho off a CPU that the target is using. */
void sampler_step_aside(struct sampler *sampler);

struct sampler_counts {
	uint64_t running_ns; /* how long the target was on a CPU */
	uint64_t lost;	     /* 0 on kernels that do not count it */
	uint64_t counted;    /* of the first event, unless it leads a group */
};

struct sampler_counts sampler_read(const struct sampler *sampler);

void sampler_free(struct sampler *sampler);
