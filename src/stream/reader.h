/* Reads perf.data. Memory does not grow with the number of records. */
#pragma once

#include "base/cleanup.h"
#include "result/result.h"
#include "stream/record.h"

struct reader;

/* Reads the events and the description. @path must outlive the reader. */
int reader_open(const char *path, struct reader **reader, struct tacho_error *err);
void reader_free(struct reader *reader);
DEFINE_RELEASE(struct reader, reader_free)

const struct recording *reader_recording(const struct reader *reader);

/* Gives @sink the records in order of time. Damage is no failure: they end where it starts. */
int reader_run(struct reader *reader, const struct record_sink *sink, struct tacho_error *err);

/* Fills the result's "recording" object, and notes losses and damage. */
void reader_describe(const struct reader *reader, struct result *result);
