/*
 * A profile in the form that can be questioned again and again: by function, line, library or
 * thread, for callers and callees, and inside one function.
 */
#pragma once

#include "analysis/explore/traits.h"
#include "resolve/resolver.h"

/* A function, or all that has no name in one module. Each is one object. */
struct procedure {
	const struct module *module; /* NULL outside all known code */
	struct function *function;
};

const char *procedure_name(const struct procedure *procedure);
const char *procedure_library(const struct procedure *procedure);

/* A sampled address, or one from which a call was under way. */
struct location {
	const struct procedure *procedure;
	uint64_t place;
};

/* The user's own line there, or NULL. */
const struct source_frame *location_line(const struct location *location);

/* The samples of one event, thread and stack. */
struct stack_sum {
	struct weight weight;
	const char *event;
	const struct thread *thread;
	uint64_t time_ns; /* when they were collected */
	size_t first;	  /* in the hotspots' frames; the leaf */
	size_t depth;
	struct traits traits;
};

/* All zeroes is an empty one. */
struct hotspots {
	/* If set, it gives the frame that is collected for each of a stack's. */
	struct frame (*adjust)(void *context, const struct profile_entry *entry, size_t level);
	void *context;

	struct symbols *symbols;
	struct VEC_OF(const char *) events;	  /* with samples, in the recording's order */
	struct VEC_OF(struct trait_kinds) groups; /* of the events that have ratios */
	bool has_stacks;
	struct VEC_OF(struct stack_sum) stacks;
	struct VEC_OF(uint32_t) frames; /* indexes of locations */
	struct VEC_OF(struct location) locations;
	struct intern location_keys;
	struct intern procedures;
	struct intern names;
};

/* Adds the samples of @profile, which has threads and callers and outlives them. 0 or -ENOMEM. */
int hotspots_collect(struct hotspots *hotspots, struct profile *profile,
		     const struct recording *recording, uint64_t time_ns);

/* Drops what was collected before @time_ns. */
void hotspots_forget(struct hotspots *hotspots, uint64_t time_ns);

/* The procedure that holds @place, sampled or not. NULL when out of memory. */
const struct procedure *hotspots_procedure(struct hotspots *hotspots, const struct module *module,
					   uint64_t place);

/* The ratios of one of its events, which may be none. */
const struct trait_kinds *hotspots_kinds(const struct hotspots *hotspots, const char *event);

void hotspots_free(struct hotspots *hotspots);

static inline const struct location *hotspots_frame(const struct hotspots *hotspots,
						    const struct stack_sum *stack, size_t level)
{
	return &hotspots->locations.at[hotspots->frames.at[stack->first + level]];
}

/* Which samples a question is about. */
struct focus {
	const char *event;	     /* one of the hotspots' */
	const struct thread *thread; /* NULL for all */
};

static inline bool focus_holds(const struct focus *focus, const struct stack_sum *stack)
{
	return stack->event == focus->event && (!focus->thread || focus->thread == stack->thread);
}

struct weight hotspots_total(const struct hotspots *hotspots, const struct focus *focus);

/* The level of @procedure's innermost or outermost frame in @stack, or -1. */
ptrdiff_t hotspots_find_frame(const struct hotspots *hotspots, const struct stack_sum *stack,
			      const struct procedure *procedure, bool outermost);
