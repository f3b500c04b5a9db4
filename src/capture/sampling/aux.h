/* Inside a capture: the buffers into which Arm SPE writes its trace, one for each CPU. */
#pragma once

#include "capture/sampling/sampler.h"
#include "stream/encode.h"

struct aux_buffer {
	const struct sampler_cpu *cpu;
	uint32_t event;
	void *bytes;
};

/* All zeroes is a capture that has none. */
struct aux_buffers {
	struct VEC_OF(struct aux_buffer) all;
	size_t size; /* of each */
	bool announced;
	bool stopped; /* set it once the events are disabled, so that they stay so */
	struct encoder out;
};

/* Maps them for the event whose request has an aux_size, if there is one. */
int aux_open(struct aux_buffers *buffers, const struct sampler *sampler, struct tacho_error *err);

/* Gives @sink what they hold as FILE_RECORD_TRACE, after the records that describe the trace. */
int aux_drain(struct aux_buffers *buffers, const struct sampler *sampler,
	      const struct record_sink *sink, struct tacho_error *err);

void aux_free(struct aux_buffers *buffers);
