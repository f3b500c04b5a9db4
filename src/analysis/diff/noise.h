/* How large a difference chance alone would make. */
#pragma once

#include <stdbool.h>

/* An estimate's variance. NAN if it is unknown. */
struct spread {
	double variance;
	double freedom; /* the degrees of freedom behind it; INFINITY if it follows from a model */
};

/* Of a @sum of @samples that arrived at random, each standing for as much as the others. */
struct spread spread_of_samples(double sum, double samples);

/* Of the @mean of some runs, whose standard error is @error_percent of it. */
struct spread spread_of_runs(double mean, double error_percent, double runs);

/*
 * The difference that chance exceeds once in 100 times, by Welch's test; or, for @one_of_many rows
 * that are all looked at, once in 1,000. NAN if either spread is unknown.
 */
double noise_between(struct spread a, struct spread b, bool one_of_many);
