/* Records of names and maps from procfs, for samples of which the kernel's records tell nothing. */
#pragma once

#include "capture/sampling/existing.h"
#include "host/task.h"

/* What has been told so far. Start with "struct known known = { .attr = attr };". */
struct known {
	const struct perf_event_attr *attr; /* of the recording's first event */
	bool data_maps;
	struct map processes; /* by pid */
	struct map names;     /* tid -> a hash of its name */
};

/* Adds to @out, as of @time, what is new that a sample of thread @id at @ip needs. */
void known_update(struct known *known, struct task_id id, const char *name, uint64_t ip,
		  uint64_t time, struct encoder *out);

void known_forget(struct known *known, struct task_id id);
void known_free(struct known *known);
