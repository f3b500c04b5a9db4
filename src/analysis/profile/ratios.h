/* Inside a profile: CPI and miss rates, from events that were read together at each sample. */
#pragma once

#include "analysis/profile/naming.h"

#define RATIOS_LIMIT 8

/* Fewer samples than this say too little about a row's CPI or miss rate. */
#define SAMPLES_FOR_RATIOS 10

/* @factor times the period of one named event over that of another. */
struct ratio {
	const char *key;
	const struct named_event *above;
	const struct named_event *below;
	double factor;
};

struct ratios {
	size_t count;
	struct ratio at[RATIOS_LIMIT];
};

/* Those that the group of @leader allows; none if it leads no group. */
struct ratios ratios_of_group(const struct profile *profile, const struct named_events *events,
			      const struct named_event *leader);
