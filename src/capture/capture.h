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

/* The event whose samples are waits: its period is their time in nanoseconds. */
#define CAPTURE_OFF_CPU "offcpu-time"

/* The most of a stack that a sample can hold. */
#define CAPTURE_STACK_LIMIT 65528

enum call_graph {
	CALL_GRAPH_NONE,
	CALL_GRAPH_UNWIND, /* copies of stacks are unwound at once, and given as call chains */
	CALL_GRAPH_FRAME_POINTERS,
	CALL_GRAPH_DWARF, /* the copies are given as they are */
	CALL_GRAPH_LBR,
};

struct watch;

struct capture_request {
	/* A list of events; or NULL for CPU time, from cycles where possible and else the timer. */
	const char *events;
	const char *tables; /* a tree of vendor tables for their names; NULL for the cache */
	uint64_t frequency; /* samples a second; or 0, and then */
	uint64_t period;    /* events between samples */
	bool default_rate;  /* the user chose none, so one that suits the source may replace it */
	bool optional_members; /* a group does without those that the machine lacks */

	/* What each sample holds. */
	enum call_graph call_graph;
	uint32_t stack_limit; /* in bytes, or in frames with frame pointers; 0 for the usual */
	uint64_t branches;    /* PERF_SAMPLE_BRANCH_* */
	uint64_t sample_type; /* more PERF_SAMPLE_* */
	bool registers;	      /* the user's general ones, which then go with the sample's ip */
	uint32_t stack_top; /* without a call graph: so many bytes of the user's stack, as they are
			     */
	size_t aux_size;    /* of a buffer for its trace on each CPU: a power of two, or 0 */

	/* Set in any request, these hold for the whole capture. */
	size_t ring_size; /* of each CPU's buffer: a power of two, or 0 for the usual */
	bool data_maps;
	bool switches;
	bool no_inherit;
	bool monotonic; /* times are those of CLOCK_MONOTONIC, as they are with off_cpu */
	bool off_cpu;	/* adds CAPTURE_OFF_CPU after the events of the requests */

	/* In the first request: whether the command has -F and -c, and -m, for remedies to name. */
	bool rate_options, ring_option;

	/* In the first request: the caller's watch, which it polls, and stops before the capture.
	 */
	struct watch *watch;
};

struct capture;

/*
 * Opens the events on @target, which must outlive the capture. A launched command is sampled from
 * its exec, and any other target from now. A failure's message names the event and the cause.
 *
 * Where perf events are denied and the first event is CPU time, ptrace samples that, and the
 * others get no samples.
 */
int capture_open(struct target *target, const struct capture_request *requests, size_t count,
		 struct capture **opened, struct tacho_error *err);
void capture_free(struct capture *capture);
DEFINE_RELEASE(struct capture, capture_free)
#define auto_capture auto_release(capture_free)

/* Its events are in the order of the requests, and named after what is really sampled. */
struct recording *capture_recording(struct capture *capture);

/* For target_wait(), which must write to this very array. One is ready when a ring fills up. */
struct pollfd *capture_descriptors(struct capture *capture, size_t *count);

/*
 * Gives @sink the records that can be put in order of time by now; the rest follow at the next
 * call. It is cheap, so it may be called often.
 */
int capture_drain(struct capture *capture, const struct record_sink *sink, struct tacho_error *err);

/* Ends the sampling, and gives @sink all that is left. */
int capture_stop(struct capture *capture, const struct record_sink *sink, struct tacho_error *err);

/*
 * After capture_stop(): fills the result's "sampling" object (see docs/record.md), and notes all
 * that was replaced or missed.
 */
void capture_describe(const struct capture *capture, struct result *result);
