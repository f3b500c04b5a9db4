/* What the commands that follow data accesses share: their source, live or recorded. */
#pragma once

#include "analysis/memory/memory.h"
#include "cli/output.h"
#include "cli/playback.h"
#include "target/target.h"

enum mem_source {
	MEM_SOURCE_BEST,
	MEM_SOURCE_PRECISE,
	MEM_SOURCE_DECODED,
};

struct mem_arguments {
	struct target_spec target;
	struct playback_options playback;
	struct output_options output;
	struct memory_options memory;
	enum mem_source source;
	uint64_t frequency;
	uint64_t period;
	uint64_t rows;
	const char *recording; /* to write */
};

/* Fills a struct mem_arguments: --source, -F and -c. */
extern const struct option_spec mem_source_option_specs[];

/* Each gives the exit status. */
int mem_run_live(const char *command, struct mem_arguments *arguments, char **words);
int mem_run_recorded(const char *command, struct mem_arguments *arguments);
