#include "analysis/diff/noise.h"

#include <math.h>
#include <stddef.h>

#include "base/macros.h"

/* Student's t, two-sided. */
static const struct {
	double freedom;
	double in_100;
	double in_1000;
} quantiles[] = {
	{ 1, 63.657, 636.62 }, { 2, 9.925, 31.599 }, { 3, 5.841, 12.924 },
	{ 4, 4.604, 8.610 },   { 5, 4.032, 6.869 },  { 6, 3.707, 5.959 },
	{ 8, 3.355, 5.041 },   { 10, 3.169, 4.587 }, { 15, 2.947, 4.073 },
	{ 30, 2.750, 3.646 },  { 60, 2.660, 3.460 }, { INFINITY, 2.576, 3.291 },
};

struct spread spread_of_samples(double sum, double samples)
{
	return (struct spread){ samples == 0 ? 0 : sum * sum / samples, INFINITY };
}

struct spread spread_of_runs(double mean, double error_percent, double runs)
{
	double error = mean * error_percent / 100;

	return (struct spread){ runs >= 2 ? error * error : NAN, runs - 1 };
}

double noise_between(struct spread a, struct spread b, bool one_of_many)
{
	double variance = a.variance + b.variance;
	double freedom =
		variance * variance /
		(a.variance * a.variance / a.freedom + b.variance * b.variance / b.freedom);
	size_t i = 0;

	/* Between two rows of the table, the more cautious one holds. */
	while (i + 1 < ARRAY_SIZE(quantiles) && quantiles[i + 1].freedom <= freedom + 1e-9)
		i++;
	return sqrt(variance) * (one_of_many ? quantiles[i].in_1000 : quantiles[i].in_100);
}
