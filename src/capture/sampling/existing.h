/* Records for what was there before a capture began, of which the kernel says nothing. */
#pragma once

#include "stream/encode.h"
#include "target/target.h"

/*
 * Adds the kernel's maps if any event samples it, and the names and maps of the target's running
 * threads. What has gone, or may not be read, is left out.
 */
void existing_encode(const struct target *target, const struct recording *recording,
		     struct encoder *out);

/* Takes the next map of code, or of any kind, from the text of a maps file. False at its end. */
bool existing_next_map(char **text, bool with_data, struct record *record,
		       struct map_origin *origin);

/* For a map that came without one. The file is the one that the process sees, while it lives. */
struct recorded_id existing_build_id(const struct record *map);
