/* A run of top, once its target and its capture are open. */
#pragma once

#include "cli/output.h"
#include "cli/profile/sampling.h"
#include "cli/top/held_output.h"
#include "render/terminal/browser.h"

struct top_arguments {
	struct target_spec target;
	struct sampling_options sampling;
	struct output_options output;
	uint64_t delay_ns;
	uint64_t window_ns;
	uint64_t rows;
	enum syntax syntax;
	bool stdio;
	bool debuginfod;
};

struct top {
	struct top_arguments *arguments;
	struct held_output held;
	struct output output;
	struct target *target;
	struct capture *capture;
	struct profile *profile;
	struct hotspots hotspots;
	struct result *result; /* the last one, which gathers notes meanwhile */
	struct browser *browser;
	struct browser_wishes wishes;
	struct VEC_OF(struct pollfd) polls;
	uint64_t collected_ns; /* into the run, as is the next */
	uint64_t covered_from_ns;
	uint64_t lost;
};

/* Starts the target and, if @interactive, the browser. */
int top_start(struct top *top, bool interactive, bool own_processes, struct tacho_error *err);

/* Shows the samples until the run ends, gives the terminal back, and writes the last report. */
int top_watch(struct top *top, struct tacho_error *err);
