/* What `tacho topdown` was asked for, and its three ways of doing it. */
#pragma once

#include "analysis/topdown/topdown.h"
#include "capture/take.h"
#include "cli/output.h"

struct topdown_arguments {
	struct target_spec target;
	const char *cores;
	const char *input;
	struct topdown_options analysis;
	uint64_t interval_ns;
	bool user, kernel;
	bool per_cpu, per_core, per_socket, per_thread;
	bool no_multiplex, drilldown, locate, print_command;
	struct output_options output;
	struct render_options render;

	/* These follow from the others. */
	enum split split;
	const char *levels; /* "", "u" or "k" */
};

/* Each gives the exit status. */
int topdown_measure(const struct topdown_arguments *arguments);
int topdown_print_command(const struct topdown_arguments *arguments);

/* Gives the result of --drilldown --locate, from level 2 on, once its last run has ended. */
int topdown_follow(const struct target_spec *target, struct result **result,
		   struct tacho_error *err);

/* For a failure of topdown_open(). */
int topdown_fail(int status, const struct tacho_error *err);

/* Adds the CPUs of a list such as "S0-C0,S1" to @cpus. */
int topdown_parse_cores(const char *text, struct ids *cpus, struct tacho_error *err);
