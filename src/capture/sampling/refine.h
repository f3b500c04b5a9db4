/*
 * Inside a capture: from the samples that were taken to the ones that are given out. Copies of
 * stacks become call chains, locks get their names, and the counts of all of a group's copies
 * become one running total for each event.
 */
#pragma once

#include "capture/sampling/holes.h"
#include "capture/sampling/sampler.h"
#include "resolve/resolver.h"
#include "resolve/unwind.h"
#include "stream/encode.h"
#include "symbol/types/data.h"

/* All zeroes is a closed one. */
struct refiner {
	const struct sampler *sampler;
	const struct recording *taken;
	struct recording given;
	struct record_sink sink; /* set it before each use */

	struct resolver resolver; /* it has a store of symbols only if stacks are unwound */
	struct unwinder unwinder;
	struct data_names locks;
	bool unwinds_samples;	    /* of the kernel or ptrace */
	uint64_t ends[UNWIND_ENDS]; /* of their stacks */
	struct holes holes;

	struct map last_counts; /* by id and thread */
	uint64_t *totals;	/* by event */

	struct encoder counts, chain, wait, sample;
};

/* Describes in @given the events of @taken as their samples will be. 0 or -ENOMEM. */
int refiner_open(struct refiner *refiner, const struct sampler *sampler,
		 const struct recording *taken);

/* It takes the records of @taken in order of time. */
struct record_sink refiner_sink(struct refiner *refiner);

/* Shows it a sample with a stack as the kernel wrote it, a round or more before its turn. */
void refiner_foresee(struct refiner *refiner, const struct record *record);

/* How soon the rings should be drained again for the sake of whole stacks; or UINT64_MAX. */
uint64_t refiner_patience_ns(const struct refiner *refiner);

/* Sets "whole_stacks_percent" if it has unwound any, and notes why many are not whole. */
void refiner_describe(const struct refiner *refiner, struct result *result);

void refiner_free(struct refiner *refiner);
