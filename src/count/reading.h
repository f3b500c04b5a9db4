/* What a counter holds. Subtract readings first, and scale the difference afterwards. */
#pragma once

#include <stdint.h>

#include "result/value.h"

struct reading {
	uint64_t raw;
	uint64_t enabled_ns; /* how long it should have counted; a task's sleep is not in it */
	uint64_t running_ns; /* how long it did */
};

/* What was counted from @earlier to @now. */
static inline struct reading reading_since(struct reading now, struct reading earlier)
{
	return (struct reading){ now.raw - earlier.raw, now.enabled_ns - earlier.enabled_ns,
				 now.running_ns - earlier.running_ns };
}

/* Joins two stretches of time, or two places. */
static inline struct reading reading_add(struct reading a, struct reading b)
{
	return (struct reading){ a.raw + b.raw, a.enabled_ns + b.enabled_ns,
				 a.running_ns + b.running_ns };
}

/*
 * Joins one task's readings on two core types of a hybrid CPU. Both were enabled all the time and
 * each ran while the task was on its cores, so scaling them apart would count the task twice.
 */
static inline struct reading reading_add_core_type(struct reading a, struct reading b)
{
	return (struct reading){ a.raw + b.raw,
				 a.enabled_ns > b.enabled_ns ? a.enabled_ns : b.enabled_ns,
				 a.running_ns + b.running_ns };
}

/* Not counted if it waited for a counter and never got one. A task that only slept counts 0. */
static inline enum quality reading_quality(struct reading reading)
{
	if (reading.running_ns >= reading.enabled_ns)
		return QUALITY_MEASURED;
	return reading.running_ns ? QUALITY_SCALED : QUALITY_NOT_COUNTED;
}

/* The count over all the time that it was enabled. It has no unit yet. */
struct value reading_scale(struct reading reading);

double reading_running_percent(struct reading reading);
