/* The ratios that a tally's counts give. */
#pragma once

#include "analysis/counts/meaning.h"
#include "capture/tally.h"

/* Cycles for each instruction below which a core is well used. */
#define GOOD_CPI 0.75

/* A tally with the sense of each count. */
struct sensed_tally {
	const struct tally *tally;
	struct VEC_OF(struct event_sense) senses;
};

/* 0 or -ENOMEM. */
int sensed_tally_read(struct sensed_tally *sensed, const struct tally *tally);
void sensed_tally_free(struct sensed_tally *sensed);
#define auto_sensed_tally auto_call(sensed_tally_free)

/* The tally's time on a CPU, in seconds. */
struct value metrics_cpu_seconds(const struct sensed_tally *sensed);

/* The first metric called @name. It is absent if the counts do not give it. */
struct value metrics_find(const struct sensed_tally *sensed, const char *name);

/* Adds to "metrics", in the order of the counts that they explain. */
void metrics_report(const struct sensed_tally *sensed, struct result *result);
