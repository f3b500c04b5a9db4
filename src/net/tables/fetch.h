/* Downloading tables. */
#pragma once

#include "net/tables/stage.h"

#define INTEL_UPSTREAM "https://raw.githubusercontent.com/intel/perfmon/main"
/* A release of perf alone has Linux's tables, and is a fiftieth of the kernel's size. */
#define LINUX_UPSTREAM                                                                             \
	"https://cdn.kernel.org/pub/linux/kernel/tools/perf/v6.12.0/perf-6.12.0.tar.gz"

/* @total is 0 while it is unknown. The last call for a file has @finished. */
typedef void fetch_progress(const char *name, uint64_t bytes, uint64_t total, bool finished);

/*
 * Stages the tables at @url for @cpu_id, or for every CPU if that is NULL. @url is an archive, by
 * its ending, or else a directory in Intel's layout. The usual proxy variables apply.
 */
int fetch_tables(struct stage *stage, const char *url, const char *cpu_id, fetch_progress *progress,
		 struct tacho_error *err);
