/*
 * A filter that turns the pieces of an SPE trace into samples, and sorts them in among the other
 * records. Such a sample has the type FILE_RECORD_TRACE, and its raw span is a struct
 * spe_operation.
 */
#pragma once

#include "result/result.h"
#include "stream/format.h"
#include "stream/spe/owners.h"
#include "stream/spe/packets.h"

/* The kind of trace that a FILE_RECORD_TRACE_INFO names. */
#define TRACE_KIND_SPE 4

/* With this many bytes waiting, the earliest operations go ahead of the other records. */
#define SPE_WAITING_LIMIT (16 << 20)

/* From the system counter to the time of records, as in struct perf_event_mmap_page. */
struct time_scale {
	uint64_t shift, multiplier, zero;
	uint64_t first_tick, tick_mask; /* for a counter of fewer than 64 bits; or 0 */
};

/* Set the first two, and leave the rest zero. */
struct spe_trace {
	const struct recording *recording;
	struct record_sink sink;
	bool present;
	uint32_t event;
	struct time_scale scale;
	struct VEC_OF(struct spe_piece *) pieces; /* a heap, with the earliest operation on top */
	size_t waiting_bytes;
	uint64_t pieces_seen;
	struct owners owners;
	uint64_t operations, ownerless, damaged;
	uint64_t overflows, collisions;
};

/* It takes the records of a trace as they come, and all others in order of time. */
struct record_sink spe_trace_sink(struct spe_trace *trace);

/* Passes on all that still waits. */
int spe_trace_flush(struct spe_trace *trace, struct tacho_error *err);

/* Notes what the trace has lost. */
void spe_trace_describe(const struct spe_trace *trace, struct result *result);

void spe_trace_free(struct spe_trace *trace);

static inline const struct spe_operation *spe_operation_of(const struct record *sample)
{
	return sample->type == FILE_RECORD_TRACE ? sample->sample.raw.bytes : NULL;
}
