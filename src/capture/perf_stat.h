/* Reading what perf stat wrote, on any machine, in any of its layouts and locales. */
#pragma once

#include <tacho.h>

#include "capture/tally.h"

/* Only the plain layout tells these. Each is NULL, NAN or 0 where the file does not. */
struct perf_stat_run {
	const char *target;
	double elapsed_seconds, user_seconds, system_seconds;
	double spread_percent; /* of the elapsed time */
	uint64_t repeats;
};

/* All zeroes is empty. */
struct perf_stat {
	/* The values are as perf printed them, so scaled already. The clocks are in msec. */
	struct tallies tallies;
	struct VEC_OF(struct perf_stat_run) runs;
	size_t damaged_lines; /* that start like a count and are not one */
	size_t first_damaged_line;
};

/* All of @path, or of standard input for "-", in a string that the caller frees. */
int perf_stat_load(const char *path, char **text, struct tacho_error *err);

/* Whether @text is one of tacho's own JSON results, and not the lines of perf stat -j. */
bool perf_stat_is_result(const char *text);

/* Skips what is not perf's, such as the program's output. -EBADMSG if there is no count at all. */
int perf_stat_parse(const char *text, struct perf_stat *stat, struct tacho_error *err);

/* Fills the result's "runs", and notes the damaged lines. */
void perf_stat_describe(const struct perf_stat *stat, struct result *result);

void perf_stat_free(struct perf_stat *stat);
#define auto_perf_stat auto_call(perf_stat_free)
