/* What `tacho diagnose` was asked for. */
#pragma once

#include "cli/output.h"
#include "target/target.h"

#define DIAGNOSE_REPEATS_LIMIT 100

struct diagnose_arguments {
	struct target_spec target;
	const char *input;
	const char *baseline;
	const char *save;
	struct output_options output;
	uint64_t rows;
	uint64_t repeats;
	bool stacks, deep, debuginfod;
};

/* Where a diagnosis goes, and what it is compared with. All zeroes is closed. */
struct diagnose_report {
	const struct diagnose_arguments *arguments;
	struct result *baseline;
	struct output shown, saved;
};

/* Reads the baseline. Call it before anything runs, like the next. */
int diagnose_report_prepare(struct diagnose_report *report, struct tacho_error *err);
int diagnose_report_open(struct diagnose_report *report, struct tacho_error *err);
int diagnose_report_write(struct diagnose_report *report, struct result *result,
			  struct tacho_error *err);
void diagnose_report_close(struct diagnose_report *report);

/* Fails unless @path holds one of tacho's results. */
int diagnose_read(const char *path, struct result **result, struct tacho_error *err);

/* Makes the runs, and reports. Gives the exit status. */
int diagnose_live(struct diagnose_report *report);
