/* Regions and functions, over all the threads that ran them. */
#pragma once

#include "result/result.h"

/*
 * Sums the rows of "counters" that have a region into "regions", with a row for each region and
 * event, and adds what follows from the sums to "metrics". It does so only once.
 */
void regions_summarize(struct result *result);
