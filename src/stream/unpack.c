#include "stream/unpack.h"

#include <linux/perf_event.h>
#include <zstd.h>

/* More than the longest record. */
#define BUFFER_SIZE ((size_t)128 << 10)

static int refill(struct unpacker *unpacker, struct cursor *packed)
{
	if (!unpacker->zstd)
		unpacker->zstd = ZSTD_createDCtx();
	if (!unpacker->zstd || vec_reserve(&unpacker->bytes, BUFFER_SIZE) < 0)
		return -ENOMEM;
	unpacker->bytes.len -= unpacker->used;
	memmove(unpacker->bytes.at, unpacker->bytes.at + unpacker->used, unpacker->bytes.len);
	unpacker->used = 0;

	ZSTD_inBuffer in = { packed->data, packed->size, packed->at };
	ZSTD_outBuffer out = { unpacker->bytes.at, BUFFER_SIZE, unpacker->bytes.len };

	if (ZSTD_isError(ZSTD_decompressStream(unpacker->zstd, &out, &in)))
		return cursor_fail(packed, "compressed records cannot be unpacked");
	unpacker->total_in += in.pos - packed->at;
	unpacker->total_out += out.pos - unpacker->bytes.len;
	unpacker->bytes.len = out.pos;
	unpacker->has_more = out.pos == out.size;
	packed->at = in.pos;
	if (unpacker->total_out / UNPACK_RATIO_LIMIT > unpacker->total_in)
		return cursor_fail(packed, "compressed records unpack to an impossible size");
	return 0;
}

int unpack_next(struct unpacker *unpacker, struct cursor *packed, struct cursor *record)
{
	for (;;) {
		size_t waiting = unpacker->bytes.len - unpacker->used;
		struct perf_event_header header = { .size = UINT16_MAX };

		if (waiting >= sizeof(header))
			memcpy(&header, unpacker->bytes.at + unpacker->used, sizeof(header));
		if (header.size < sizeof(header))
			return cursor_fail(packed, "a compressed record has an impossible size");
		if (header.size <= waiting) {
			*record = cursor_over(unpacker->bytes.at + unpacker->used, header.size, 0);
			unpacker->used += header.size;
			return 1;
		}
		if (!cursor_left(packed) && !unpacker->has_more)
			return 0;

		int status = refill(unpacker, packed);

		if (status < 0)
			return status;
	}
}

void unpack_free(struct unpacker *unpacker)
{
	ZSTD_freeDCtx(unpacker->zstd);
	vec_free(&unpacker->bytes);
}
