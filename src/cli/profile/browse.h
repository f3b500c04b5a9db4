/* From a recording to the hotspots, and to the browser. */
#pragma once

#include "analysis/explore/hotspots.h"
#include "cli/playback.h"

/* Reads the open @playback, which must outlive @hotspots, and describes it in @result. */
int browse_collect(struct playback *playback, struct hotspots *hotspots, struct result *result,
		   struct tacho_error *err);

/* Whether there is a terminal for the browser, and it has a list for @options. */
bool browse_suits(const struct profile_options *options);

/* Shows the prepared @playback until the user quits. */
int browse_recording(struct playback *playback, const struct profile_options *options,
		     struct result *result, struct tacho_error *err);
