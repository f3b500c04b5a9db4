/*
 * The compressed records of a recording. Together they are one zstd stream of ordinary records,
 * cut at any point.
 */
#pragma once

#include "base/cursor.h"
#include "base/vec.h"

/* No real recording shrinks this much, so one that does is damaged. */
#define UNPACK_RATIO_LIMIT 4096

/* All zeroes is ready for the first record. */
struct unpacker {
	struct ZSTD_DCtx_s *zstd;
	struct VEC_OF(uint8_t) bytes;
	size_t used;
	bool has_more; /* zstd may be holding output back */
	uint64_t total_in;
	uint64_t total_out;
};

/*
 * Takes from @packed until @record can cover the next whole record, which is good until the next
 * call. 1 if it does, 0 if more input is needed, -ENOMEM, or -EBADMSG with the cause in @packed.
 */
int unpack_next(struct unpacker *unpacker, struct cursor *packed, struct cursor *record);

/* Whether a part of a record is still waiting for the rest. */
static inline bool unpack_incomplete(const struct unpacker *unpacker)
{
	return unpacker->used < unpacker->bytes.len;
}

void unpack_free(struct unpacker *unpacker);
