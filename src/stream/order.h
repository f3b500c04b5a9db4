/*
 * Puts the records of several CPUs into order of time, in bounded memory.
 *
 * A round is one visit to every ring. Whatever is still unread after a round is later than all
 * that the round before it held, so each round releases the records up to that time.
 */
#pragma once

#include "stream/record.h"

/* A source that marks no rounds gets one after this many bytes. */
#define ORDER_ROUND_LIMIT (64 << 20)

/* Held records that came in rising order of time. */
struct order_run {
	size_t at;
	size_t end;
	uint64_t time; /* of the first */
};

/* Start with "struct order order = { .recording = recording };". */
struct order {
	const struct recording *recording;
	struct VEC_OF(uint8_t) held; /* for each record its time and event, then its bytes */
	struct VEC_OF(struct order_run) runs;
	struct sample_shape shape;
	size_t round_size;
	uint64_t last_time;
	uint64_t latest_time;
	uint64_t safe_time;
};

/* Copies @record, or passes it straight on if it has no time. Equal times keep their order. */
int order_add(struct order *order, const struct record *record, const struct record_sink *sink,
	      struct tacho_error *err);

/* The same for a record that is known to decode, and to have a time. */
int order_add_encoded(struct order *order, struct span encoded, uint32_t event, uint64_t time,
		      const struct record_sink *sink, struct tacho_error *err);

int order_end_round(struct order *order, const struct record_sink *sink, struct tacho_error *err);

/* Releases all that is held. */
int order_flush(struct order *order, const struct record_sink *sink, struct tacho_error *err);

void order_free(struct order *order);
