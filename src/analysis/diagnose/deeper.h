/* What another run would tell. */
#pragma once

#include "result/result.h"

/* Whether the counters could follow a finding further down the pipeline, and to its code. */
bool deeper_wants_pipeline(const struct result *diagnosis);

/* Puts the result of those runs of `tacho topdown` in place of the diagnosis's own levels. */
void deeper_take_pipeline(struct result *diagnosis, const struct result *topdown);

/* Fills "deeper": a "question" and its "command". @target is the arguments that choose it. */
void deeper_add_commands(struct result *result, const char *target, bool was_deep);
