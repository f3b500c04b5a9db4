/* Reads perf.data, as a file or a pipe. Memory does not grow with the number of records. */
#pragma once

#include "base/cleanup.h"
#include "result/result.h"
#include "stream/record.h"

struct reader;

/* Reads the events and the description. @path, "-" for standard input, must outlive the reader. */
int reader_open(const char *path, struct reader **opened, struct tacho_error *err);
void reader_free(struct reader *reader);
DEFINE_RELEASE(struct reader, reader_free)

/* It has at least one event. More, and better names for them, may follow among the records. */
struct recording *reader_recording(struct reader *reader);

/*
 * Takes a hardware trace: the records FILE_RECORD_TRACE_INFO, FILE_RECORD_TRACE and
 * FILE_RECORD_TIME_SCALE, in the file's order. Samples that it gives to @ordered, with their event,
 * time and encoded bytes, are sorted in among the recording's own.
 */
struct trace_sink {
	int (*take)(void *context, const struct record *record, const struct record_sink *ordered,
		    struct tacho_error *err);
	void *context;
};

/* Without one, traces are skipped. */
void reader_set_trace_sink(struct reader *reader, struct trace_sink sink);

/* Gives @sink the records in order of time. Damage is no failure: they end where it starts. */
int reader_run(struct reader *reader, const struct record_sink *sink, struct tacho_error *err);

/*
 * Fills the result's "machine", "recording" and "sampling" objects, and notes losses, damage and
 * all that the recorder noted.
 */
void reader_describe(const struct reader *reader, struct result *result);
