/* Where in the user's code threads wait, from the off-CPU samples of a capture. */
#pragma once

#include "analysis/profile/own_code.h"
#include "capture/watch/wait.h"
#include "resolve/resolver.h"

struct wait_sum {
	uint32_t wait; /* see off_cpu_key() */
	uint32_t stack;
	const char *lock;
	uint64_t ns;
};

/* Start it with wait_places_start(). All zeroes has no places. */
struct wait_places {
	struct resolver resolver;
	struct intern keys; /* their numbers index @sums */
	struct VEC_OF(struct wait_sum) sums;
	struct intern names;
};

/* Any of its parts may be unknown: NULL, or 0. */
struct wait_place {
	const char *lock; /* the global variable that is waited on */
	struct own_place code;
};

/* Both must outlive it. */
void wait_places_start(struct wait_places *places, const struct recording *recording,
		       struct symbols *symbols);

/* Give it all the records of the capture. */
int wait_places_take(struct wait_places *places, const struct record *record,
		     struct tacho_error *err);

/* The innermost code of the user's own in the stack that spent the longest in @wait. */
struct wait_place wait_places_find(const struct wait_places *places, const struct wait *wait);

void wait_places_free(struct wait_places *places);
