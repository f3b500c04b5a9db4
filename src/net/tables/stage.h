/*
 * A directory beside the cache, where new tables gather. None reaches the cache before all have
 * arrived and been checked, and each then does so by a rename.
 */
#pragma once

#include <stdint.h>
#include <tacho.h>

#include "base/arena.h"
#include "base/cleanup.h"
#include "host/pmu.h"

#define STAGE_FILES_LIMIT 10000
#define STAGE_BYTES_LIMIT (UINT64_C(1) << 30)

struct stage {
	const char *cache;
	const char *root;
	int lock; /* one tacho at a time changes a cache */
	size_t files;
	uint64_t bytes;
	struct arena arena;
};

/* On failure too, close it. */
int stage_open(struct stage *stage, struct tacho_error *err);

/* Removes whatever was not committed. */
void stage_close(struct stage *stage);
#define auto_stage auto_call(stage_close)

/* A descriptor to write the file @name, which is relative to the cache. */
int stage_create(struct stage *stage, const char *name, struct tacho_error *err);

/* Writes to such a descriptor, within the limits. */
int stage_write(struct stage *stage, int fd, const void *bytes, size_t size,
		struct tacho_error *err);

/* Checks the files that @cpu_id needs, or all for NULL, and moves them. Gives how many. */
int stage_commit(struct stage *stage, const char *cpu_id, struct tacho_error *err);

/*
 * Adds the sorted names, relative to @root, of the files there that @cpu_id needs, or of all for
 * NULL. They live in @arena. None, unless there is a table among them.
 */
int tables_select_files(const char *root, const char *cpu_id, struct arena *arena,
			struct names *names, struct tacho_error *err);
