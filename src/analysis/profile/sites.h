/* Inside a profile: the sampled addresses, their names, and sums of them by key. */
#pragma once

#include "analysis/profile/profile.h"
#include "resolve/resolver.h"

#define KEY_BIT(key) (1U << (key))

struct weight {
	uint64_t samples;
	uint64_t period;
};

static inline void weight_add(struct weight *sum, struct weight more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

/* What tells samples apart while they arrive. What no key needs is left zero. */
struct spot {
	uint64_t event;
	const struct thread *thread;
	const struct module *module;
	uint64_t place;
};

struct event_totals {
	struct weight all;
	uint64_t named_samples;
	bool looked_up;
};

struct profile {
	const struct recording *recording;
	struct profile_keys keys;
	unsigned int key_bits;
	struct resolver resolver;
	struct intern spots;
	struct VEC_OF(struct weight) weights; /* of each spot */
	struct event_totals *totals;	      /* of each event */
};

/* A spot, with as much as has been looked up about it. */
struct site {
	const struct spot *spot;
	struct weight weight;
	struct function *function;
	const struct source_frame *innermost;
	const struct source_frame *own;
	double group_percent; /* of its group in the latest sites_group() */
};

/* The sites of one event, hottest first. */
struct sites {
	const char *event;
	struct weight total;
	struct VEC_OF(struct site) all;
};

struct group {
	const struct site *hottest;
	struct weight weight;
};

struct groups VEC_OF(struct group);

/* Both give 0 or -ENOMEM. */
int sites_list(const struct profile *profile, const char *event, struct sites *sites);

/* Replaces @groups with sums of the sites that agree in the keys of @key_bits, hottest first. */
int sites_group(struct sites *sites, unsigned int key_bits, struct groups *groups);

static inline void sites_free(struct sites *sites)
{
	vec_free(&sites->all);
}

double sites_percent(const struct sites *sites, struct weight weight);

void site_find_function(struct site *site);
void site_find_line(struct site *site);
