/* What the parts of `tacho stat` share. */
#pragma once

#include "analysis/metrics/set.h"
#include "capture/counting.h"
#include "capture/function/function.h"
#include "capture/regions.h"
#include "cli/output.h"

struct stat_arguments {
	struct target_spec target;
	const char *input;
	const char *each_cgroup;
	struct option_texts events;
	struct option_texts functions;
	struct option_texts metric_names;
	struct tables_options tables;
	struct metric_set metrics; /* empty without -M */
	unsigned int detail;
	bool only_time;
	bool all_user, all_kernel;
	struct counting_options counting;
	uint64_t interval_ns, interval_count, delay_ns, repeats;
	bool summary;
	const char *before, *after; /* shell commands */
	struct output_options output;
	FILE *log;
	const char *separator;
	bool json_lines;
	bool append;
	bool only_metrics;
	bool ignored;
};

/* A report that may come in parts. */
struct stat_report {
	struct output output;
	struct render_options options;
};

/* events.c: those of -e and -d, or the usual ones. */
int stat_choose_events(struct stat_arguments *arguments, struct event_list *list,
		       struct tacho_error *err);

/* The metrics of -M. For another CPU's file, without -M, all that its counts give. */
int stat_choose_metrics(struct stat_arguments *arguments, struct tacho_error *err);

/* report.c */
int stat_report_open(struct stat_report *report, const struct stat_arguments *arguments,
		     struct tacho_error *err);

/* Whether its format can be written an interval at a time. */
bool stat_report_streams(const struct stat_report *report);

int stat_report_write(struct stat_report *report, const struct result *result,
		      struct tacho_error *err);
void stat_report_close(struct stat_report *report);
#define auto_stat_report auto_call(stat_report_close)

/* Adds the tallies' counters and metrics, and the notes on what they lack to @notes. */
int stat_add_tallies(const struct stat_arguments *arguments, const struct tallies *tallies,
		     struct result *result, struct result *notes, struct tacho_error *err);

/* inside.c. Prepare before target_open(), open after it, and report after the other counts. */
struct stat_inside {
	struct regions regions;
	struct functions *functions;
};

void stat_inside_prepare(struct stat_inside *inside, const struct stat_arguments *arguments);
int stat_inside_open(struct stat_inside *inside, const struct stat_arguments *arguments,
		     struct target *target, struct tacho_error *err);
int stat_inside_report(struct stat_inside *inside, struct result *result, struct tacho_error *err);
void stat_inside_close(struct stat_inside *inside);

/*
 * hook.c: runs the shell's @command, if there is one, to its end, with the limit on @descriptors
 * that tacho was given. @option names it in @err.
 */
int stat_run_hook(const char *option, const char *command, const struct rlimit *descriptors,
		  struct tacho_error *err);

/* live.c and input.c. Each gives the exit status. */
int stat_live(const struct stat_arguments *arguments, const struct event_list *list);
int stat_input(const struct stat_arguments *arguments);
