#include "stream/encode.h"

#include <sys/mman.h>

#include "base/error.h"

#define WORD sizeof(uint64_t)

void encode_zeroes(struct encoder *out, size_t size)
{
	if (size && !vec_extend(&out->bytes, size))
		out->failed = true;
}

void encode_bytes(struct encoder *out, const void *bytes, size_t size)
{
	out->failed |= vec_reserve(&out->bytes, out->bytes.len + size) < 0;
	if (!size || out->failed)
		return;
	memcpy(out->bytes.at + out->bytes.len, bytes, size);
	out->bytes.len += size;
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

void encode_end(struct encoder *out, size_t start)
{
	if (!out->failed)
		memcpy(out->bytes.at + start + offsetof(struct perf_event_header, size),
		       &(uint16_t){ (uint16_t)(out->bytes.len - start) }, sizeof(uint16_t));
}

static void encode_if(struct encoder *out, uint64_t wanted, uint64_t number)
{
	if (wanted)
		encode_u64(out, number);
}

static uint64_t task_word(struct record_task task)
{
	return (uint32_t)task.pid | (uint64_t)(uint32_t)task.tid << 32;
}

/* Its id is 0, which stands for the first event. */
static void encode_trailer(struct encoder *out, const struct perf_event_attr *attr,
			   const struct record *record, size_t start)
{
	size_t end = out->bytes.len + record_trailer_size(attr);

	if (attr->sample_id_all && record->time) {
		encode_if(out, attr->sample_type & PERF_SAMPLE_TID, task_word(record->task));
		encode_if(out, attr->sample_type & PERF_SAMPLE_TIME, record->time);
	}
	encode_zeroes(out, end - out->bytes.len);
	encode_end(out, start);
}

void encode_map(struct encoder *out, const struct perf_event_attr *attr,
		const struct record *record, const struct map_origin *origin)
{
	const struct record_map *map = &record->map;
	struct map_origin stored = *origin;
	size_t start = out->bytes.len;

	if (map->id.size) {
		stored.major = map->id.size;
		memcpy((char *)&stored + sizeof(stored.major), map->id.bytes, RECORDED_ID_SIZE);
	}
	encode_header(out, PERF_RECORD_MMAP2,
		      record->misc | (map->id.size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0), 0);
	encode_u64(out, task_word(record->task));
	encode_u64(out, map->start);
	encode_u64(out, map->size);
	encode_u64(out, map->offset);
	encode_bytes(out, &stored, sizeof(stored));
	encode_text(out, map->path);
	encode_trailer(out, attr, record, start);
}

void encode_record(struct encoder *out, const struct perf_event_attr *attr,
		   const struct record *record)
{
	static const struct map_origin code = { .protection = PROT_READ | PROT_EXEC,
						.flags = MAP_PRIVATE };
	size_t start = out->bytes.len;

	if (record->kind == RECORD_MAP) {
		encode_map(out, attr, record, &code);
		return;
	}
	if (record->kind == RECORD_NAME) {
		encode_header(out, PERF_RECORD_COMM, record->misc, 0);
		encode_u64(out, task_word(record->task));
		encode_text(out, record->name);
	} else {
		encode_header(out, PERF_RECORD_LOST, 0, 0);
		encode_u64(out, record->id);
		encode_u64(out, record->lost);
	}
	encode_trailer(out, attr, record, start);
}

size_t encode_sample_start(struct encoder *out, const struct perf_event_attr *attr,
			   const struct record *record)
{
	uint64_t type = attr->sample_type;
	size_t start = out->bytes.len;

	encode_header(out, PERF_RECORD_SAMPLE, record->misc, 0);
	encode_if(out, type & PERF_SAMPLE_IDENTIFIER, record->id);
	encode_if(out, type & PERF_SAMPLE_IP, record->sample.ip);
	encode_if(out, type & PERF_SAMPLE_TID, task_word(record->task));
	encode_if(out, type & PERF_SAMPLE_TIME, record->time);
	encode_if(out, type & PERF_SAMPLE_ADDR, record->sample.address);
	encode_if(out, type & PERF_SAMPLE_CPU, record->cpu);
	encode_if(out, type & PERF_SAMPLE_PERIOD, record->sample.period);
	encode_if(out, type & PERF_SAMPLE_CALLCHAIN, 0);
	return start;
}

void encode_raw(struct encoder *out, const void *bytes, size_t size)
{
	size_t padding = -(sizeof(uint32_t) + size) % WORD;

	encode_u32(out, (uint32_t)(size + padding));
	encode_bytes(out, bytes, size);
	encode_zeroes(out, padding);
}

void encode_registers(struct encoder *out, const uint64_t *registers, size_t count)
{
	encode_u64(out, count ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_NONE);
	encode_bytes(out, registers, count * WORD);
}

void encode_stack(struct encoder *out, const void *bytes, size_t size)
{
	size -= size % WORD;
	encode_u64(out, size);
	encode_bytes(out, bytes, size);
	encode_if(out, size, size);
}

/* Copies from *@at up to the start of @part, and moves *@at past it. */
static void copy_up_to(struct encoder *out, const char **at, struct span part)
{
	encode_bytes(out, *at, (size_t)((const char *)part.bytes - *at));
	*at = (const char *)part.bytes + part.size;
}

static struct span end_of(struct span span)
{
	return (struct span){ (const char *)span.bytes + span.size };
}

void encode_edited(struct encoder *out, struct span record, const struct edit *edits, size_t count)
{
	const char *at = record.bytes;
	size_t start = out->bytes.len;

	for (const struct edit *edit = edits; edit < edits + count; edit++) {
		copy_up_to(out, &at, edit->old);
		if (!edit->new)
			continue;
		encode_bytes(out, edit->new->bytes.at, edit->new->bytes.len);
		out->failed |= edit->new->failed;
	}
	copy_up_to(out, &at, end_of(record));
	encode_end(out, start);
}

void encode_trimmed(struct encoder *out, const struct record *sample, struct span stack)
{
	const char *at = sample->encoded.bytes;
	size_t start = out->bytes.len;

	copy_up_to(out, &at, sample->sample.user_stack);
	encode_stack(out, stack.bytes, stack.size);
	copy_up_to(out, &at, end_of(sample->encoded));
	encode_end(out, start);
}

int encoder_deliver(struct encoder *records, const struct recording *recording,
		    const struct record_sink *sink, struct tacho_error *err)
{
	struct cursor all = cursor_over(records->bytes.at, records->bytes.len, 0);
	int status = records->failed ? error_no_memory(err) : 0;

	while (status == 0 && cursor_left(&all)) {
		const struct perf_event_header *header = (const void *)(all.data + all.at);
		struct cursor one = cursor_slice(&all, header->size);
		struct record record;

		record_decode(recording, &one, &record);
		status = sink->take(sink->context, &record, err);
	}
	records->bytes.len = 0;
	return status;
}
