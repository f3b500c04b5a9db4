#include "stream/reader.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/file.h"
#include "stream/format.h"
#include "stream/losses.h"
#include "stream/order.h"

/* More than the longest record. */
#define WINDOW_SIZE (256 << 10)

#define PIPE_HEADER_SIZE 16

struct reader {
	const char *path;
	int fd;
	uint64_t size;
	struct file_header header;
	struct recording recording;
	struct VEC_OF(uint8_t) window; /* a part of the file */
	uint64_t window_offset;
	int failure;	    /* the negative errno of a read that failed */
	const char *damage; /* the earliest in the file */
	uint64_t damaged_at;
	struct losses losses;
};

static void fill_window(struct reader *reader, uint64_t offset, size_t size)
{
	reader->window_offset = offset;
	reader->window.len = 0;
	if (vec_reserve(&reader->window, size) < 0)
		reader->failure = -ENOMEM;
	while (!reader->failure && reader->window.len < size) {
		size_t have = reader->window.len;
		ssize_t got = pread(reader->fd, reader->window.at + have, size - have,
				    (off_t)(offset + have));

		if (got <= 0)
			reader->failure = got < 0 ? -errno : -EIO;
		else
			reader->window.len += (size_t)got;
	}
}

/* A cursor over a part of the file, good until the next; a failed one if it is not all there. */
static inline struct cursor view(struct reader *reader, uint64_t offset, uint64_t size)
{
	struct cursor missing = { .failure = "the file ends too early", .failed_at = offset };

	if (offset > reader->size || size > reader->size - offset)
		return missing;
	if (offset < reader->window_offset ||
	    offset + size > reader->window_offset + reader->window.len)
		fill_window(reader, offset,
			    min_of(max_of(size, (uint64_t)WINDOW_SIZE), reader->size - offset));
	if (reader->failure)
		return missing;
	return cursor_over(reader->window.at + (offset - reader->window_offset), size, offset);
}

static void note_damage(struct reader *reader, const char *why, uint64_t offset)
{
	if (!reader->damage || offset < reader->damaged_at) {
		reader->damage = why;
		reader->damaged_at = offset;
	}
}

static struct file_section read_section(struct cursor *c)
{
	uint64_t offset = cursor_u64(c);

	return (struct file_section){ offset, cursor_u64(c) };
}

static int read_header(struct reader *reader, struct tacho_error *err)
{
	struct file_header *header = &reader->header;
	struct cursor c = view(reader, 0, min_of(reader->size, sizeof(*header)));

	if (c.size)
		memcpy(header, c.data, c.size);
	if (memcmp(header->magic, "PERFFILE", sizeof(header->magic)) == 0)
		return error_set(err, ENOTSUP, "tacho does not read version 1 of perf.data");
	if (memcmp(header->magic, "2ELIFREP", sizeof(header->magic)) == 0)
		return error_set(err, ENOTSUP, "tacho does not read big-endian recordings");
	if (memcmp(header->magic, FILE_MAGIC, sizeof(header->magic)) != 0)
		return error_set(err, EBADMSG,
				 reader->size ? "it is not a recording" : "it is empty");
	if (header->size == PIPE_HEADER_SIZE)
		return error_set(err, ENOTSUP,
				 "tacho does not read recordings made through a pipe");
	if (c.size < sizeof(*header) || header->events.size == 0 ||
	    header->event_size < PERF_ATTR_SIZE_VER0 + sizeof(struct file_section) ||
	    header->events.size % header->event_size)
		return error_set(err, EBADMSG, "its header is damaged");
	return 0;
}

/* @ids_size sums the lists of ids, which could otherwise all claim the same large part. */
static int read_event(struct reader *reader, uint64_t offset, uint64_t *ids_size)
{
	struct recording *recording = &reader->recording;
	size_t attr_size = reader->header.event_size - sizeof(struct file_section);
	struct cursor c = view(reader, offset, reader->header.event_size);
	const void *stored = cursor_take(&c, attr_size);
	struct file_section ids = read_section(&c);
	struct perf_event_attr attr = { 0 };
	char name[48];

	if (c.failure || ids.size > reader->size - *ids_size)
		return -EBADMSG;
	*ids_size += ids.size;
	memcpy(&attr, stored, min_of(attr_size, sizeof(attr)));
	snprintf(name, sizeof(name), "type=%u,config=%#llx", attr.type, attr.config);

	int status = recording_add_event(recording, &attr, name);

	if (status < 0 || ids.size == 0)
		return status;
	c = view(reader, ids.offset, ids.size);
	while (status == 0 && cursor_left(&c))
		status = recording_add_id(recording, (uint32_t)recording->events.len - 1,
					  cursor_u64(&c));
	return status < 0 ? status : cursor_status(&c);
}

static int read_events(struct reader *reader, struct tacho_error *err)
{
	const struct file_header *header = &reader->header;
	uint64_t ids_size = 0;

	for (uint64_t at = 0; at < header->events.size; at += header->event_size) {
		int status = read_event(reader, header->events.offset + at, &ids_size);

		if (status == -ENOMEM)
			return error_no_memory(err);
		if (status < 0)
			return error_set(err, EBADMSG, "its events are damaged at offset %" PRIu64,
					 header->events.offset + at);
	}
	return 0;
}

static int read_features(struct reader *reader, struct tacho_error *err)
{
	const struct file_header *header = &reader->header;
	uint64_t entry = header->data.offset + header->data.size;

	for (unsigned int bit = 0; bit < FEATURE_BITS; bit++) {
		if (!(header->features[bit / 64] >> bit % 64 & 1))
			continue;

		struct cursor c = view(reader, entry, sizeof(struct file_section));
		struct file_section section = read_section(&c);

		entry += sizeof(struct file_section);
		if (!c.failure && section.size && feature_known(bit)) {
			c = view(reader, section.offset, section.size);
			if (features_decode(&reader->recording, bit, &c) == -ENOMEM)
				return error_no_memory(err);
		}
		if (c.failure)
			note_damage(reader, c.failure, c.failed_at);
	}
	return 0;
}

/* A recorder that never finished leaves no size, and no features. */
static bool unfinished(const struct reader *reader)
{
	return reader->header.data.size == 0;
}

/* Names the file in a failure, and prefers the cause of a failed read to what came of it. */
static int explain(const struct reader *reader, int status, struct tacho_error *err)
{
	if (reader->failure)
		return error_system(err, -reader->failure, "cannot read %s", reader->path);
	if (status < 0)
		error_context(err, "cannot read %s", reader->path);
	return status;
}

int reader_open(const char *path, struct reader **opened, struct tacho_error *err)
{
	auto_release(reader_free) struct reader *reader = malloc(sizeof(*reader));
	struct stat about;

	if (!reader)
		return error_no_memory(err);
	*reader = (struct reader){ .path = path, .fd = file_open_regular(path) };
	if (reader->fd < 0)
		return error_system(err, -reader->fd, "cannot read %s", path);
	if (fstat(reader->fd, &about) < 0)
		return error_errno(err, "cannot read %s", path);
	reader->size = (uint64_t)about.st_size;

	int status = read_header(reader, err);

	if (status == 0)
		status = read_events(reader, err);
	if (status == 0 && !unfinished(reader))
		status = read_features(reader, err);
	status = explain(reader, status, err);
	if (status == 0)
		*opened = take_pointer(reader);
	return status;
}

void reader_free(struct reader *reader)
{
	if (reader->fd >= 0)
		close(reader->fd);
	recording_free(&reader->recording);
	vec_free(&reader->window);
	free(reader);
}

const struct recording *reader_recording(const struct reader *reader)
{
	return &reader->recording;
}

/* Reads the record at *@at and moves past it. False, with the damage noted, if it is not whole. */
static bool next_record(struct reader *reader, uint64_t *at, uint64_t end, uint32_t *type,
			struct record *record)
{
	struct cursor c = view(reader, *at, sizeof(struct perf_event_header));

	*type = cursor_u32(&c);
	cursor_take(&c, sizeof(uint16_t));

	uint64_t size = cursor_u16(&c);

	if (size < sizeof(struct perf_event_header) || size > end - *at)
		cursor_fail(&c, "a record has an impossible size");
	else
		c = view(reader, *at, size);
	if (!c.failure && record_decode(&reader->recording, &c, record) == 0 &&
	    *type == FILE_RECORD_TRACE) {
		uint64_t payload = cursor_u64(&c);

		if (payload > end - *at - size)
			cursor_fail(&c, "a trace has an impossible size");
		size += payload;
	}
	if (c.failure)
		note_damage(reader, c.failure, *at);
	*at += size;
	return !c.failure;
}

int reader_run(struct reader *reader, const struct record_sink *sink, struct tacho_error *err)
{
	auto_call(order_free) struct order order = { .recording = &reader->recording };
	uint64_t at = reader->header.data.offset;
	uint64_t end = reader->size;
	struct record record;
	uint32_t type;
	int status = 0;

	if (!unfinished(reader) && __builtin_add_overflow(at, reader->header.data.size, &end))
		end = UINT64_MAX;
	while (status == 0 && at < end && next_record(reader, &at, end, &type, &record)) {
		losses_count(&reader->losses, &record);
		if (type == FILE_RECORD_ROUND)
			status = order_end_round(&order, sink, err);
		else if (type == FILE_RECORD_ZSTD || type == FILE_RECORD_ZSTD_ALIGNED)
			status = error_set(err, ENOTSUP,
					   "tacho does not read compressed recordings");
		else if (record.kind != RECORD_OTHER)
			status = order_add(&order, &record, sink, err);
	}
	if (status == 0)
		status = order_flush(&order, sink, err);
	return explain(reader, status, err);
}

void reader_describe(const struct reader *reader, struct result *result)
{
	const struct recording *recording = &reader->recording;
	struct row *row = row_child(result_top(result), "recording");

	row_set_text(row, "path", reader->path);
	row_set_count(row, "bytes", reader->size);
	row_set_text(row, "host", recording->host);
	row_set_text(row, "kernel", recording->kernel_release);
	row_set_text(row, "architecture", recording->architecture);
	row_set_text(row, "cpu_name", recording->cpu_name);
	losses_describe(&reader->losses, result);
	if (unfinished(reader))
		result_note(result,
			    "The recording is unfinished; its records were read as they are.",
			    "The recorder was killed, or its disk was full.",
			    "Record again to get the names of the events and the build ids.");
	if (!reader->damage)
		return;
	row_set_count(row, "damaged_at", reader->damaged_at);
	result_note(result,
		    result_printf(result,
				  "The recording is damaged at offset %" PRIu64
				  "; only what comes before it is shown.",
				  reader->damaged_at),
		    result_printf(result, "There, %s.", reader->damage),
		    "Copy the file again, or record again.");
}
