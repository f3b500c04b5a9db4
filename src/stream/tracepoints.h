/* The fields of tracepoints' samples as text, by the formats that the recording holds. */
#pragma once

#include "stream/record.h"

/* Names the kernel's function at *@address, and lowers that to its start; or gives NULL. */
struct kernel_namer {
	const char *(*name)(void *context, uint64_t *address);
	void *context;
};

struct trace_fields;

/* NULL when out of memory. */
struct trace_fields *trace_fields_new(const struct recording *recording, struct kernel_namer namer);
void trace_fields_free(struct trace_fields *fields);

/* Adds a sample to the batch. True if that is now full, and has to be printed. */
bool trace_fields_add(struct trace_fields *fields, const struct record *record);

/* Turns the batch into texts, which last until the next sample is added, and starts a new one. */
void trace_fields_print(struct trace_fields *fields);

/* Of the batch's sample @index. NULL if the format is missing or harmful, or does not fit. */
const char *trace_fields_text(struct trace_fields *fields, size_t index);
