/*
 * Inside a capture: samples of blocked threads. procfs gives their stack and instruction pointers,
 * so they are neither stopped nor woken. Each look stands for the time since the one before.
 *
 * A sample's raw data is a text such as "futex queue_lock", a NUL and the wait's key. Its address
 * is that of the futex, or 0.
 */
#pragma once

#include "capture/sampling/known.h"
#include "capture/watch/watch.h"
#include "resolve/maps.h"
#include "symbol/types/data.h"

#define OFF_CPU_STACK_SIZE (32 << 10)

/* Set the first two, and known.attr if the kernel tells of no maps. */
struct off_cpu {
	const struct recorded_event *event;
	struct encoder *out;
	struct known known;
	struct map sleepers; /* by tid */
	uint64_t waited_ns;
	uint64_t unplaced_ns; /* of that, without a stack */
};

struct wait_observer off_cpu_observer(struct off_cpu *off_cpu);

/* Adds a thread's sample now: after its exit or exec, its stack could no longer be unwound. */
void off_cpu_end_wait(struct off_cpu *off_cpu, pid_t tid);

/* Adds the samples of the waits that are still going on. */
void off_cpu_stop(struct off_cpu *off_cpu);

struct off_cpu_wait {
	const char *text; /* borrowed from the sample */
	uint32_t key;
};

struct off_cpu_wait off_cpu_decode(const struct record *record);

/* What tells the samples of @wait from others. */
uint32_t off_cpu_key(const struct wait *wait);

/* If the sample waits on a global variable, puts new raw data with its name in @raw. */
bool off_cpu_name_lock(struct data_names *names, const struct record *record,
		       const struct maps *maps, struct encoder *raw);

/* Sets "off_cpu_seconds" in the result's "sampling" object. */
void off_cpu_describe(const struct off_cpu *off_cpu, const struct timeline *timeline,
		      struct result *result);

void off_cpu_free(struct off_cpu *off_cpu);
