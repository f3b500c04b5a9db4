/*
 * Sampling CPU time with ptrace, where perf events are denied.
 *
 * A thread is attached for one sample at a time, and only while it can run. For the rest of the
 * time it is not traced at all, so its signals, its job control and its debugger do not pass
 * through tacho. The tracer is a companion process, so that a stopped thread is seen through even
 * if tacho is busy, suspended or killed. Where Yama forbids that, it is a thread of tacho's.
 */
#pragma once

#include "stream/encode.h"
#include "target/target.h"

/* A stop costs 30 to 100 microseconds, so this keeps the program within 3% of its speed. */
#define TRACER_USUAL_FREQUENCY 307
#define TRACER_MAX_FREQUENCY 4000

/* The fields that its samples can have. */
#define TRACER_FIELDS                                                                              \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |            \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |    \
	 PERF_SAMPLE_STACK_USER)

struct tracer;

/* Whether this process may trace the target, which it leaves undisturbed. */
bool tracer_allowed(const struct target *target);

/* Starts to take samples of @event, the recording's first, at its frequency. */
int tracer_open(const struct target *target, const struct recorded_event *event,
		struct tracer **opened, struct tacho_error *err);

/* Readable when many records are waiting. */
int tracer_descriptor(const struct tracer *tracer);

/* Adds the records that are waiting to @out. */
void tracer_take(struct tracer *tracer, struct encoder *out);

struct tracer_totals {
	uint64_t run_ns; /* of the threads that it saw */
	uint64_t lost;
	uint64_t traced_execs;	 /* of programs that would have gained privileges */
	uint64_t spared_threads; /* since a stop ended a call of theirs early */
	bool killed;
	pid_t refused; /* a thread that it was not allowed to stop, or 0 */
};

/* Lets every thread go. It may be called again. */
struct tracer_totals tracer_stop(struct tracer *tracer);

void tracer_free(struct tracer *tracer);
