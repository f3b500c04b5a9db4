/* Writes a capture to perf.data, with the machine's description and the build ids. */
#pragma once

#include "base/clock.h"
#include "capture/capture.h"
#include "stream/writer.h"

/* Call recorder_write() this often, and a record is in the file within a second. */
#define RECORDER_INTERVAL_NS (200 * NS_PER_MS)

struct recorder {
	struct capture *capture;
	struct writer *writer;
	struct record_sink tee; /* if set, it too is given every record */
	const char *path;
	uint64_t next_flush_ns;
};

/* Creates @path, as writer_open() does. @capture must outlive the recorder. */
int recorder_open(struct recorder *recorder, struct capture *capture, const char *path,
		  struct tacho_error *err);

/* Drains the capture into the file. */
int recorder_write(struct recorder *recorder, struct tacho_error *err);

/*
 * Stops the capture, describes it in @result, and stores that with the last records. Then it
 * fills the result's "file" object.
 */
int recorder_finish(struct recorder *recorder, struct result *result, struct tacho_error *err);

/* After a failure: stops the capture, and adds to @err what the file still holds. */
void recorder_abandon(struct recorder *recorder, struct tacho_error *err);

void recorder_close(struct recorder *recorder);
