/* The source and instructions of a diagnosis's hottest functions. */
#pragma once

#include "analysis/profile/profile.h"

/*
 * Fills "code" for the first rows of "profile", with each sample on the line that "lines" gives it.
 * To be quick, it looks into no other binaries than theirs. 0 or -ENOMEM.
 */
int listings_add(struct profile *profile, const struct recording *recording, struct result *result);
