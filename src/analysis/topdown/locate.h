/* Finding the code behind a bottleneck, by sampling its events. */
#pragma once

#include "analysis/topdown/topdown.h"
#include "target/target.h"

bool topdown_can_locate(const struct topdown *topdown);

/*
 * Starts the opened @target and samples it to its end. Adds "profile", "lines" and "located", and
 * gives the finding about the bottleneck its place. If nothing can be sampled it adds a note, and
 * leaves @target unstarted. @levels is "", "u" or "k".
 */
int topdown_locate(struct topdown *topdown, struct target *target, const char *levels,
		   struct result *result, struct tacho_error *err);
