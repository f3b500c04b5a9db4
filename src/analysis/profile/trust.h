/* Inside a profile: how far its names and stacks can be trusted. */
#pragma once

#include "analysis/profile/tallies.h"

/* Counts each event's named samples and whole stacks, and notes a lack. 0 or -ENOMEM. */
int trust_judge(struct profile *profile, struct result *result);

/* Notes why the binaries that hold many samples of @event, or any if NULL, lack names or lines. */
int trust_note_binaries(const struct profile *profile, const char *event, struct result *result);
