/* Writes a capture to perf.data, with the machine's description and the build ids. */
#pragma once

#include "capture/capture.h"
#include "stream/writer.h"

struct recorder {
	struct capture *capture;
	struct writer *writer;
};

/* Creates @path, as writer_open() does. @capture must outlive the recorder. */
int recorder_open(struct recorder *recorder, struct capture *capture, const char *path,
		  struct tacho_error *err);

/* Drains the capture into the file. */
int recorder_write(struct recorder *recorder, struct tacho_error *err);

/* Stops the capture, describes it in @result, and stores that with the last records. */
int recorder_finish(struct recorder *recorder, struct result *result, struct tacho_error *err);

void recorder_close(struct recorder *recorder);
