/* The time that page faults cost, and the finding about it. */
#pragma once

#include "analysis/time/split.h"

/*
 * An estimate: the count of faults times what one costs here, which it measures, and no more than
 * the kernel time. 0 where it is too small to matter.
 */
double faults_estimate_seconds(const struct timeline *timeline);

bool faults_matter(const struct time_split *split);

/* Takes the place from the rows of @event in "profile", if there are any. */
void faults_add_finding(const struct time_split *split, const char *event, struct result *result);
