/* -i FILE, when the file is one of tacho's own JSON results. */
#pragma once

#include "cli/output.h"

/*
 * 1 if @path is a regular file with a stored result, which @result then holds; 0 if it is
 * something else; or a negative errno.
 */
int input_read_result(const char *path, struct result **result, struct tacho_error *err);

/* Writes a result that no live run goes with, and gives the exit status. */
int input_show_result(const struct result *result, const struct output_options *output_options,
		      const struct render_options *options);
