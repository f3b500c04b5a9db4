/* Inside a capture: how much of the target's CPU time the samples stand for, and why not all. */
#pragma once

#include "capture/sampling/sampler.h"
#include "capture/trace/tracer.h"
#include "target/spent.h"

struct capture_quality {
	struct spent spent; /* where the events do not see all of it */
	uint64_t next_look_ns;
	uint64_t running_ns; /* of the target */
	uint64_t samples;    /* of the first event */
	uint64_t period;
	uint64_t counted;
	struct tracer_totals traced;
};

void quality_start(struct capture_quality *quality, const struct sampler *sampler);

/* Reads the tasks' times if that is due, or if @last: they cannot be read once they have gone. */
void quality_look(struct capture_quality *quality, bool last);

void quality_describe(const struct capture_quality *quality, const struct sampler *sampler,
		      struct result *result);
