/* Inside a profile: the samples as they were collected. */
#pragma once

#include "analysis/profile/profile.h"

/* Beside the stack, what tells samples apart. What nothing needs is left zero. */
struct origin {
	uint32_t event;
	int32_t cpu; /* -1 if the samples do not say */
	const struct thread *thread;
	const char *wait; /* what an off-CPU sample waited on */
};

struct tally {
	uint32_t origin;
	uint32_t stack;
	struct weight weight;
};

/* A taken branch, between two stacks of one frame. */
struct branch_key {
	uint32_t origin;
	uint32_t from;
	uint32_t to;
};

struct branch_tally {
	uint64_t count;
	uint64_t judged; /* those of which the CPU said whether it predicted them */
	uint64_t mispredicted;
};

struct event_totals {
	struct weight all;
	uint32_t leader; /* the event that took its samples: itself, or its group's first */
	bool has_callers;
	/* Numbers of samples, once names have been looked up. */
	uint64_t looked_up;
	uint64_t named;
	uint64_t whole_stacks;
	uint64_t cut_stacks;
};

struct profile {
	const struct recording *recording;
	struct profile_options options; /* its filter is never NULL */
	unsigned int key_bits;
	struct resolver resolver;
	uint64_t kernel_samples;
	struct intern origins;
	struct origin last_origin;
	int64_t last_origin_id;
	struct map thread_of_name; /* stands for all threads of that name */
	struct intern waits;
	struct VEC_OF(uint32_t) first_tallies; /* by stack: an index plus 1 */
	struct map other_tallies;	       /* the same, by origin and stack */
	struct VEC_OF(struct tally) tallies;
	struct intern branch_keys;
	struct VEC_OF(struct branch_tally) branches;
	struct VEC_OF(struct event_totals) totals; /* may be fewer than the events */
};

static inline const struct origin *profile_origin(const struct profile *profile, uint32_t origin)
{
	return profile->origins.items.at[origin].bytes;
}

static inline const char *profile_event_name(const struct profile *profile, uint32_t event)
{
	return profile->recording->events.at[event].name;
}

static inline bool profile_has_callers(const struct profile *profile, uint32_t event)
{
	return profile->totals.at[event].has_callers;
}

/* Whether the filter lets the samples of @origin that fell in @frame pass. */
bool profile_passes(const struct profile *profile, uint32_t origin, const struct frame *frame);

/* Counts the branches of @sample. 0 or -ENOMEM. */
int profile_take_branches(struct profile *profile, const struct sample *sample, uint32_t origin);
