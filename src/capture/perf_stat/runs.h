/* Sorting the counts of a file into runs, periods and scopes. */
#pragma once

#include "capture/perf_stat.h"
#include "capture/perf_stat/line.h"

struct entry {
	double time;
	struct scope scope;
	struct count count;
	double cpus_used;
};

/* The run that is being read. */
struct open_run {
	struct perf_stat *stat;
	struct perf_stat_run facts;
	bool headed; /* perf marked its start */
	struct VEC_OF(struct entry) entries;
};

/* These give 0 or -ENOMEM. */
int run_add_line(struct open_run *run, const struct line *line);

/* Adds the run to its file, if it has counts, and starts the next. */
int run_end(struct open_run *run);
