/*
 * Inside a capture: groups for each new thread. Before Linux 6.12, an event that reads its group
 * at each sample cannot be inherited.
 */
#pragma once

#include "base/clock.h"
#include "capture/sampling/sampler.h"

/* Look for new threads this often: until then they are not sampled. */
#define FOLLOW_INTERVAL_NS (2 * NS_PER_MS)

/* All zeroes is an empty one. */
struct follower {
	struct map threads; /* tid -> its descriptors */
	struct ids births;  /* since the last follower_catch_up() */
	struct ids deaths;
	uint64_t missed_threads; /* that lived, but could not be given a group */
	struct tacho_error why_missed;
};

/* Takes note of a fork or an exit. 0 or -ENOMEM. */
int follower_notice(struct follower *follower, const struct record *record);

/* Opens and closes groups as noted, and adds the new ids to @recording. 0 or -ENOMEM. */
int follower_catch_up(struct follower *follower, struct sampler *sampler,
		      struct recording *recording);

void follower_describe(const struct follower *follower, struct result *result);

/* Closes the groups. The figures remain. */
void follower_stop(struct follower *follower);
