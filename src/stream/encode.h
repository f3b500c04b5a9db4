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
 * Adds a RECORD_MAP, RECORD_NAME or RECORD_LOST for a recording whose first event
 * is @attr. A path must be shorter than PATH_MAX.
 */
void encode_record(struct encoder *out, const struct perf_event_attr *attr,
		   const struct record *record);

struct map_origin {
	uint32_t major, minor;
	uint64_t inode;
	uint64_t generation;
	uint32_t protection, flags;
};

/* A RECORD_MAP with more than encode_record() knows. A build id takes the place of the inode. */
void encode_map(struct encoder *out, const struct perf_event_attr *attr,
		const struct record *record, const struct map_origin *origin);

/*
 * Adds a sample's fields as far as its call chain, which is empty, and gives where it starts. Those
 * of the next three that @attr has must follow, and then encode_end().
 */
size_t encode_sample_start(struct encoder *out, const struct perf_event_attr *attr,
			   const struct record *record);
void encode_raw(struct encoder *out, const void *bytes, size_t size);
void encode_registers(struct encoder *out, const uint64_t *registers, size_t count);
void encode_stack(struct encoder *out, const void *bytes, size_t size);
void encode_end(struct encoder *out, size_t start);

/* A part of a record, and what takes its place: nothing for NULL. */
struct edit {
	struct span old;
	const struct encoder *new;
};

/* Adds a copy of a record with @edits made, which are in the order of its bytes. */
void encode_edited(struct encoder *out, struct span record, const struct edit *edits, size_t count);

/* Adds a copy of a sample with @stack as its user stack. */
void encode_trimmed(struct encoder *out, const struct record *sample, struct span stack);

/* Gives @sink the records in @records, which is then empty. */
int encoder_deliver(struct encoder *records, const struct recording *recording,
		    const struct record_sink *sink, struct tacho_error *err);

static inline void encoder_free(struct encoder *out)
{
	vec_free(&out->bytes);
}
