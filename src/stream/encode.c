#include "stream/encode.h"

#include <sys/mman.h>

void encode_zeroes(struct encoder *out, size_t size)
{
	if (size && !vec_extend(&out->bytes, size))
		out->failed = true;
}

void encode_bytes(struct encoder *out, const void *bytes, size_t size)
{
	encode_zeroes(out, size);
	if (size && !out->failed)
		memcpy(out->bytes.at + out->bytes.len - size, bytes, size);
}

void encode_u32(struct encoder *out, uint32_t number)
{
	encode_bytes(out, &number, sizeof(number));
}

void encode_u64(struct encoder *out, uint64_t number)
{
	encode_bytes(out, &number, sizeof(number));
}

size_t encoded_text_size(const char *text)
{
	return (strlen(text) / sizeof(uint64_t) + 1) * sizeof(uint64_t);
}

void encode_text(struct encoder *out, const char *text)
{
	encode_bytes(out, text, strlen(text));
	encode_zeroes(out, encoded_text_size(text) - strlen(text));
}

void encode_header(struct encoder *out, uint32_t type, uint16_t misc, size_t size)
{
	struct perf_event_header header = { type, misc, (uint16_t)(sizeof(header) + size) };

	encode_bytes(out, &header, sizeof(header));
}

static void encode_map(struct encoder *out, const struct record *record, size_t trailer)
{
	const struct record_map *map = &record->map;
	struct {
		struct record_task task;
		uint64_t start, size, offset;
		uint32_t id_size;
		uint8_t id[RECORDED_ID_SIZE];
		uint32_t protection, flags;
	} body = { record->task,	  map->start, map->size, map->offset, map->id.size, { 0 },
		   PROT_READ | PROT_EXEC, MAP_PRIVATE };

	memcpy(body.id, map->id.bytes, map->id.size);
	encode_header(out, PERF_RECORD_MMAP2,
		      record->misc | (map->id.size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0),
		      sizeof(body) + encoded_text_size(map->path) + trailer);
	encode_bytes(out, &body, sizeof(body));
	encode_text(out, map->path);
}

void encode_record(struct encoder *out, const struct perf_event_attr *attr,
		   const struct record *record)
{
	size_t trailer = record_trailer_size(attr);

	if (record->kind == RECORD_MAP) {
		encode_map(out, record, trailer);
	} else if (record->kind == RECORD_NAME) {
		encode_header(out, PERF_RECORD_COMM, record->misc,
			      sizeof(record->task) + encoded_text_size(record->name) + trailer);
		encode_bytes(out, &record->task, sizeof(record->task));
		encode_text(out, record->name);
	} else {
		encode_header(out, PERF_RECORD_LOST, 0, 2 * sizeof(uint64_t) + trailer);
		encode_u64(out, record->id);
		encode_u64(out, record->lost);
	}
	encode_zeroes(out, trailer);
}
