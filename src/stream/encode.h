/* Writing binary data, and the records that the kernel would have written had it been asked. */
#pragma once

#include "stream/record.h"

/* Bytes being put together. Running out of memory sticks, so a writer checks once. */
struct encoder {
	struct VEC_OF(uint8_t) bytes;
	bool failed;
};

void encode_bytes(struct encoder *out, const void *bytes, size_t size);
void encode_zeroes(struct encoder *out, size_t size);
void encode_u32(struct encoder *out, uint32_t number);
void encode_u64(struct encoder *out, uint64_t number);

/* The size of @text with its NUL and padding to a whole word, and those bytes. */
size_t encoded_text_size(const char *text);
void encode_text(struct encoder *out, const char *text);

/* The header of a record with @size more bytes. */
void encode_header(struct encoder *out, uint32_t type, uint16_t misc, size_t size);

/*
 * Adds a RECORD_MAP, RECORD_NAME or RECORD_LOST, without a time, for a recording whose first event
 * is @attr. A path must be shorter than PATH_MAX.
 */
void encode_record(struct encoder *out, const struct perf_event_attr *attr,
		   const struct record *record);

static inline void encoder_free(struct encoder *out)
{
	vec_free(&out->bytes);
}
