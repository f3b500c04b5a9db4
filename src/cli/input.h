/* -i FILE, when the file is one of tacho's own JSON results, or the output of perf stat. */
#pragma once

#include "capture/perf_stat.h"
#include "cli/output.h"

/*
 * 1 if @path is a regular file with a stored result, which @result then holds; 0 if it is
 * something else; or a negative errno.
 */
int input_read_result(const char *path, struct result **result, struct tacho_error *err);

/*
 * Reads @path, which may be "-". 1 if it is a stored result, which @result then holds. 0 if it is
 * perf's: @stat then holds the counts, and @result is a new one of @command. Or a negative errno.
 */
int input_read_counts(const char *path, const char *command, struct perf_stat *stat,
		      struct result **result, struct tacho_error *err);

/* Writes a result that no live run goes with, and gives the exit status. */
int input_show_result(const struct result *result, const struct output_options *output_options,
		      const struct render_options *options);
