/* The fields of tracepoints' samples as text, by the formats that the recording holds. */
#pragma once

#include "stream/record.h"

/* Visits each format in tracing data, up to any damage. The texts are borrowed. */
void tracepoint_formats_each(struct span tracing_data,
			     void (*visit)(void *context, const char *system, struct span format),
			     void *context);

/* Names the kernel's function at *@address, and lowers that to its start; or gives NULL. */
struct kernel_namer {
	const char *(*name)(void *context, uint64_t *address);
	void *context;
};

struct trace_fields;

/* NULL when out of memory. */
struct trace_fields *trace_fields_new(const struct recording *recording, struct kernel_namer namer);
void trace_fields_free(struct trace_fields *fields);

/* Valid until the next call. NULL if the format is missing, or the sample does not fit it. */
const char *trace_fields_text(struct trace_fields *fields, const struct record *record);
