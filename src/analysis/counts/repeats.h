/* The mean of the counts of repeated runs, and how far it can be trusted. */
#pragma once

#include "capture/tally.h"

/* Welford's running mean. All zeroes is empty. */
struct mean {
	double runs;
	double value;
	double squares; /* of the differences from the mean */
};

void mean_add(struct mean *mean, double number);

/* The standard error of the mean, as a percentage of it. NAN for fewer than two runs. */
double mean_spread_percent(const struct mean *mean);

struct count_means {
	struct mean value, running_ns, running_percent;
};

/* All zeroes is empty. */
struct repeats {
	struct tallies tallies; /* the means so far */
	struct VEC_OF(struct count_means) means;
	struct mean seconds;
};

/*
 * Adds a run, and takes @run's contents. A count that is absent from some runs is the mean of the
 * others. -EINVAL if the run's scopes are not those of the first; or -ENOMEM.
 */
int repeats_add(struct repeats *repeats, struct tallies *run);

void repeats_free(struct repeats *repeats);
