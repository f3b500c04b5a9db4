/* Samples as lines of text, in the layout that tools written for "perf script" read. */
#pragma once

#include "analysis/profile/filter.h"
#include "render/script/fields.h"

struct script_options {
	struct script_fields fields;
	bool nanoseconds;
	bool no_callers;
	bool no_inline;
	uint64_t max_stack; /* 0 for no limit */
};

/* Set the first four, then make script_take() the sink of @resolver. */
struct script {
	FILE *out;
	struct script_options options;
	const struct filter *filter;
	const struct resolver *resolver;
	uint64_t samples;
	struct map shares; /* a binary -> the samples that fell in it */
	struct trace_fields *trace_fields;
	/* Lines that wait for their tracepoints' fields, with a NUL in the place of each. */
	FILE *held;
	char *held_text;
	size_t held_size;
	uint64_t undecoded; /* samples of tracepoints */
};

/* @context is the script. 0, -ENOMEM, or -EIO once @out has failed. */
int script_take(void *context, const struct sample *sample);

/* Writes the lines that are held back; call it after the last sample. 0 or -ENOMEM. */
int script_flush(struct script *script);

/* Notes why the binaries that hold many samples lack names. */
void script_add_notes(const struct script *script, struct result *result);

void script_free(struct script *script);
