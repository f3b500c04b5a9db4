/* Inside a diff: what its two inputs are, and what makes them hard to compare. */
#pragma once

#include "analysis/diff/diff.h"

/* Fills the object @side, and takes over the input's notes. */
void inputs_describe(struct result *result, const char *side, struct diff_input input);

/* Fills "machine", and notes another CPU or another exit status. */
void inputs_note_differences(struct result *result, const struct result *before,
			     const struct result *after);
