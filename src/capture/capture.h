/*
 * Sampling a live target. A run goes
 *
 *	capture_open, target_start, (target_wait, capture_drain) until it ends, capture_stop
 */
#pragma once

#include "result/result.h"
#include "stream/record.h"
#include "target/target.h"

/* As often as the kernel allows. */
#define CAPTURE_MAX_FREQUENCY UINT64_MAX

/* The status of capture_open() for a mistake in a request, such as an unknown event. */
#define CAPTURE_BAD_REQUEST (-EBADRQC)

struct capture_request {
	/* A list of events; or NULL for CPU time, from cycles where possible and else the timer. */
	const char *events;
	uint64_t frequency; /* samples a second; or 0, and then */
	uint64_t period;    /* events between samples */
	bool default_rate;  /* the user chose none, so each hit of a tracepoint is sampled */
};

struct capture;

/*
 * Opens the events on @target, which must outlive the capture. A launched command is sampled from
 * its exec, and any other target from now. A failure's message names the event and the cause.
 */
int capture_open(struct target *target, const struct capture_request *requests, size_t count,
		 struct capture **capture, struct tacho_error *err);
void capture_free(struct capture *capture);
DEFINE_RELEASE(struct capture, capture_free)
#define auto_capture auto_release(capture_free)

/* Its events are in the order of the requests, and named after what is really sampled. */
struct recording *capture_recording(struct capture *capture);

/* For target_wait(), which must write to this very array. One is ready when a ring fills up. */
struct pollfd *capture_descriptors(struct capture *capture, size_t *count);

/*
 * Gives @sink the records that can be put in order of time by now; the rest follow at the next
 * call. It makes no system call as a rule, so it may be called often.
 */
int capture_drain(struct capture *capture, const struct record_sink *sink, struct tacho_error *err);

/* Ends the sampling, and gives @sink all that is left. */
int capture_stop(struct capture *capture, const struct record_sink *sink, struct tacho_error *err);

/*
 * After capture_stop(): fills the result's "sampling" object (event, samples, lost_samples,
 * cpu_seconds, sampled_percent, missing_kernel_percent), and notes all that was replaced or missed.
 */
void capture_describe(const struct capture *capture, struct result *result);
