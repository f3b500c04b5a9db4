/* Where a CPU's table files are: in a given tree, in the cache, or named by the environment. */
#pragma once

#include <stdbool.h>
#include <tacho.h>

#include "base/arena.h"
#include "base/vec.h"

/* The folders of the cache, and of a pack. Each has its upstream's layout. */
#define INTEL_FOLDER "intel-perfmon"
#define LINUX_FOLDER "linux-pmu-events"

enum table_format {
	FORMAT_INTEL,
	FORMAT_LINUX,
	FORMAT_BUILT_IN,
};

/* What a file holds, so that a search reads no more than it must. These are bits. */
enum table_part {
	PART_CORE = 1 << 0, /* in Linux's layout these may hold metrics too */
	PART_METRICS = 1 << 1,
	PART_UNCORE = 1 << 2,
	PART_EXPERIMENTAL = 1 << 3,
	PART_MATRIX = 1 << 4, /* the bits of offcore requests and responses */
	PART_LATENCY = 1 << 5,
	PART_STANDARD = 1 << 6, /* Arm's common records, which others inherit */
};

struct table_file {
	const char *path;
	enum table_part part;
	const char *role;    /* "cpu_core" or "cpu_atom", if it is for one type of core; or NULL */
	const char *version; /* as the map file has it; may be NULL */
};

struct table_source {
	enum table_format format;
	const char *root; /* the directory with its map file, or with pmu-tools' files */
	bool overrides;	  /* the user named its files, so even another table's formulas use them */
	struct VEC_OF(struct table_file) files;
};

struct table_sources VEC_OF(struct table_source);

/*
 * Adds the sources that have files for @cpu_id, best first: those of @directory or of
 * TACHO_TABLES, or else those of pmu-tools' variables and of the caches. Strings live in @arena.
 */
int sources_find(const char *cpu_id, const char *directory, struct arena *arena,
		 struct table_sources *sources, struct tacho_error *err);

/* The same for a tree that may be missing or empty. @directory must last. */
int sources_find_in(const char *cpu_id, const char *directory, struct arena *arena,
		    struct table_sources *sources, struct tacho_error *err);
void sources_free(struct table_sources *sources);

/* What a row of Intel's map file with this type holds; 0 if it is of no use. */
enum table_part part_of_type(const char *type);

const char *format_name(enum table_format format);

/* tacho's own cache of tables, which need not exist. NULL if the user has no home. */
const char *sources_cache(struct arena *arena);

/* EVENTMAP if it is a CPU id, which then stands for this machine's; or NULL. */
const char *sources_cpu_override(void);
