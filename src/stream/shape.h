/*
 * The short way with the samples that make up most recordings, those that have a sample_shape.
 * Each function keeps the last shape in @shape, which starts as all zeroes.
 */
#pragma once

#include "stream/record.h"

#define SAMPLE_WORD_AT(index) (sizeof(struct perf_event_header) + (index) * sizeof(uint64_t))

static inline bool shape_fit(struct sample_shape *shape, const struct recording *recording,
			     uint32_t event)
{
	uint64_t fields = recording->events.at[event].attr.sample_type;

	if (shape->fields != fields)
		*shape = sample_shape_of(fields);
	return shape->words;
}

static inline uint64_t sample_word(struct span encoded, size_t index)
{
	uint64_t word;

	memcpy(&word, (const char *)encoded.bytes + SAMPLE_WORD_AT(index), sizeof(word));
	return le64toh(word);
}

/* Finds the event and the time of a sample. False unless it has a shape, and is whole. */
static inline bool shape_peek(struct sample_shape *shape, const struct recording *recording,
			      struct span encoded, uint32_t *event, uint64_t *time)
{
	*event = 0;
	if ((recording->events.len > 1 && !record_sample_event(recording, encoded, event)) ||
	    !shape_fit(shape, recording, *event) || encoded.size < SAMPLE_WORD_AT(shape->words))
		return false;
	if (shape->fields & PERF_SAMPLE_CALLCHAIN) {
		size_t left = (encoded.size - SAMPLE_WORD_AT(shape->words)) / sizeof(uint64_t);

		if (!left || sample_word(encoded, shape->words) >= left)
			return false;
	}
	*time = sample_word(encoded, shape->time_word);
	return record_time_known(*time);
}

/*
 * As record_decode_as(). @record must be all zeroes or as the last call left it, since a sample
 * that follows another of its event only overwrites the same fields.
 */
static inline void shape_decode(struct sample_shape *shape, const struct recording *recording,
				uint32_t event, struct span encoded, struct record *record)
{
	struct perf_event_header header;

	memcpy(&header, encoded.bytes, sizeof(header));
	if (header.type != PERF_RECORD_SAMPLE || record->kind != RECORD_SAMPLE ||
	    record->event != event || !shape_fit(shape, recording, event)) {
		record_decode_as(recording, event, encoded, record);
		return;
	}
	record->misc = header.misc;
	record->encoded = encoded;
	for (size_t i = 0; i < shape->words; i++)
		memcpy((char *)record + shape->places[i], &(uint64_t){ sample_word(encoded, i) },
		       sizeof(uint64_t));
	record->cpu &= UINT32_MAX;
	if (shape->fields & PERF_SAMPLE_CALLCHAIN)
		record->sample.call_chain = (struct span){
			(const char *)encoded.bytes + SAMPLE_WORD_AT(shape->words),
			(1 + sample_word(encoded, shape->words)) * sizeof(uint64_t),
		};
}
