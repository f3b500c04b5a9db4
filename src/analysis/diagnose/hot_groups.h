/*
 * The samples of CPU time, in groups that each call for one change: a function of the program, an
 * activity such as allocation, or a binary whose functions its user cannot edit or tell apart.
 */
#pragma once

#include "analysis/diagnose/activities.h"
#include "analysis/profile/own_code.h"
#include "analysis/profile/profile.h"

/* A binary with more of its samples in code without names is taken as a whole. */
#define HOT_MOST_UNNAMED_PERCENT 10

enum group_kind {
	GROUP_FUNCTION,
	GROUP_ACTIVITY,
	GROUP_BINARY,
};

/* A function, as far as it serves one activity. */
struct hot_leaf {
	const struct module *module;
	struct function *function; /* NULL if it is unknown, or its binary too cold to look into */
	const struct activity *activity;
	struct weight weight;
	size_t group;
};

struct hot_group {
	enum group_kind kind;
	const struct hot_leaf *hottest;
	struct weight weight;
	struct weight unnamed;
	size_t functions;
};

/* All zeroes is empty. */
struct hot_groups {
	struct profile *profile;
	struct weight total;
	struct VEC_OF(struct hot_group) all; /* in no order */
	struct VEC_OF(struct hot_leaf) leaves;
	struct VEC_OF(uint32_t) leaf_of_entry; /* in the order of profile_walk() */
};

/* Of the profile's first event. 0 or -ENOMEM. */
int hot_groups_find(struct hot_groups *groups, struct profile *profile);
void hot_groups_free(struct hot_groups *groups);

/* NULL if it has none. */
const char *hot_leaf_name(const struct hot_leaf *leaf);

/* The name of the function, the activity or the binary. */
const char *hot_group_subject(const struct hot_group *group);
