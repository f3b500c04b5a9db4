/* What samples tell beside their weight: CPI and miss rates from a group, or what was waited on. */
#pragma once

#include "analysis/profile/profile.h"

/* More would leave no room for the code. */
#define TRAIT_RATIOS 3

/* Of the samples of one event. The names are of events. */
struct trait_kinds {
	const char *event;
	size_t ratio_count;
	struct {
		const char *key; /* as in a row of "profile" */
		const char *above, *below;
		double factor;
	} ratios[TRAIT_RATIOS];
};

/* All zeroes is an empty sum. */
struct traits {
	uint64_t samples; /* in the code itself, which alone count for ratios */
	uint64_t above[TRAIT_RATIOS], below[TRAIT_RATIOS];
	const char *wait; /* of the stack that waited longest; NULL if none waited */
	uint64_t wait_ns;
	bool other_waits;
};

/* Those of @leader, an event with samples in @profile. 0 or -ENOMEM. */
int trait_kinds_find(const struct profile *profile, uint32_t leader, struct intern *names,
		     struct trait_kinds *kinds);

/* Adds what the member @event of a group counted. */
void traits_count(struct traits *traits, const struct trait_kinds *kinds, const char *event,
		  uint64_t period);

/* Unless the samples are the code's @own, and not its callees', only their wait is taken. */
void traits_add(struct traits *sum, const struct traits *more, bool own);

/* NAN if there are too few samples to tell. */
double traits_ratio(const struct traits *traits, const struct trait_kinds *kinds, size_t index);

/* Sets the ratios by their keys and "ratio_quality", or "wait" and "other_waits". */
void traits_describe(const struct traits *traits, const struct trait_kinds *kinds, struct row *row);
