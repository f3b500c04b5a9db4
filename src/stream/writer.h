/*
 * Writes perf.data, readable by its owner alone. A recorder that is killed or runs out of space
 * loses only what it had not flushed, and one that never flushed leaves no trace.
 */
#pragma once

#include "base/cleanup.h"
#include "stream/record.h"

struct writer;

/*
 * Creates @path. A file that was there is set aside: the first flush makes it PATH.old, and
 * writer_free() before that puts it back. @path and @recording must outlive the writer; from now
 * on the recording's events must not change, but its other parts may.
 */
int writer_open(const char *path, struct recording *recording, struct writer **opened,
		struct tacho_error *err);
void writer_free(struct writer *writer);
DEFINE_RELEASE(struct writer, writer_free)

/* It takes records in order of time, and flushes by itself when it holds many. */
struct record_sink writer_sink(struct writer *writer);

/* If it fails, the file is as the last flush left it. */
int writer_flush(struct writer *writer, struct tacho_error *err);

/* What the file holds as of the last flush that succeeded. */
struct writer_totals {
	uint64_t samples;
	uint64_t bytes;
	const char *previous; /* where the earlier file went, or NULL */
};

const struct writer_totals *writer_totals(const struct writer *writer);
