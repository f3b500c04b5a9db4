/* Making the result of "report", which "diff" also starts from. */
#pragma once

#include "cli/playback.h"

/* Like output_option_specs, and names the formats of stacks too. */
extern const struct option_spec stack_output_option_specs[];

/* Sets a struct profile_keys. */
int option_keys(void *field, const char *text, struct tacho_error *err);

/* Sets a double from 0 up, with or without a % sign. */
int option_percent(void *field, const char *text, struct tacho_error *err);

/* Sets a size_t; "all" is SIZE_MAX. */
int option_rows(void *field, const char *text, struct tacho_error *err);

/*
 * Opens the prepared @playback and reports on it. Without keys in @options it takes the usual ones,
 * and it leaves out the callers if the recording has none.
 */
int report_recording(struct playback *playback, struct profile_options options,
		     struct result *result, struct tacho_error *err);
