/* How much of a profile something holds. */
#pragma once

#include <math.h>
#include <stdint.h>

#include "base/macros.h"

struct weight {
	uint64_t samples;
	uint64_t period;
};

static inline void weight_add(struct weight *sum, struct weight more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

/* For sorting the heaviest first. */
static inline int weight_compare(struct weight a, struct weight b)
{
	return a.period != b.period ? compare_numbers(b.period, a.period) :
				      compare_numbers(b.samples, a.samples);
}

/* Shares are of the period, or of the samples if those have none. */
static inline double weight_percent(struct weight part, struct weight all)
{
	if (all.period)
		return 100.0 * (double)part.period / (double)all.period;
	return all.samples ? 100.0 * (double)part.samples / (double)all.samples : NAN;
}
