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
 * Gives @sink an SPE trace: the records FILE_RECORD_TRACE_INFO, FILE_RECORD_TRACE and
 * FILE_RECORD_TIME_SCALE, as they come in the file. Once there is one, it takes all other records
 * too, in place of the sink of reader_run(). Other traces are always skipped.
 */
void reader_pass_spe(struct reader *reader, const struct record_sink *sink);

/* Gives @sink the records in order of time. Damage is no failure: they end where it starts. */
int reader_run(struct reader *reader, const struct record_sink *sink, struct tacho_error *err);

/*
 * Fills the result's "machine", "recording" and "sampling" objects, and notes losses, damage and
 * all that the recorder noted.
 */
void reader_describe(const struct reader *reader, struct result *result);

/* Runs the records, with each SPE operation as a sample, and describes them in @result if any. */
int reader_play(struct reader *reader, struct record_sink sink, struct result *result,
		struct tacho_error *err);
