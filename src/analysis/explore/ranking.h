/* Sums of the hotspots, hottest first. Each call replaces the ranking, and gives 0 or -ENOMEM. */
#pragma once

#include "analysis/explore/hotspots.h"

enum grouping {
	BY_FUNCTION,
	BY_LINE, /* of the sampled address alone; code without lines goes by function */
	BY_LIBRARY,
	BY_THREAD,
	GROUPING_COUNT,
};

/* What tells one entry from another, also between rankings. */
struct rank_key {
	const void *object;
	uint64_t line;
};

struct rank {
	struct rank_key key;
	struct location location; /* one of its own */
	const struct thread *thread;
	struct weight self;
	struct weight total; /* with all that it calls */
	struct traits traits;
	const struct stack_sum *counted; /* private */
};

struct ranking VEC_OF(struct rank);

/* In order of self. */
int ranking_make(struct ranking *ranking, const struct hotspots *hotspots,
		 const struct focus *focus, enum grouping grouping);

void ranking_sort_by_total(struct ranking *ranking);

enum direction {
	TO_CALLERS,
	TO_CALLEES,
};

/*
 * The functions that come next after the @length procedures of @chain, each of which is the caller,
 * or the callee, of the one before; in order of total. A sample counts once: recursion of the
 * first procedure is looked through. Here "self" is the part with which the stack ends.
 */
int ranking_neighbours(struct ranking *ranking, const struct hotspots *hotspots,
		       const struct focus *focus, enum direction direction,
		       const struct procedure *const *chain, size_t length);

/* A row with event, dso, symbol, samples, period, percent and, given stacks, total_percent. */
struct row *ranking_add_row(struct table *table, const struct hotspots *hotspots, const char *event,
			    const struct rank *rank, struct weight whole);

/* Fills "events" (event, samples, period), and "profile" with those rows for every event. */
int ranking_add_functions(const struct hotspots *hotspots, struct result *result);

/* Notes what is missing of the libraries that have a real share of @event. */
int ranking_add_notes(const struct hotspots *hotspots, const char *event, struct result *result);
