#include "stream/writer.h"

#include <zstd.h>

#include "base/error.h"
#include "base/file.h"
#include "stream/format.h"
#include "stream/replacement.h"
#include "target/companion.h"

#define FLUSH_SIZE (1 << 20)

struct writer {
	struct recording *recording;
	struct replacement file;
	struct janitor janitor;
	struct file_header header; /* as of the last flush that succeeded */
	struct encoder features;   /* of that flush */
	struct encoder pending;
	struct encoder packed;
	ZSTD_CCtx *compressor;
	uint64_t pending_samples;
	struct writer_totals totals;
};

static int write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
	return lseek(fd, (off_t)offset, SEEK_SET) < 0 ? -errno : file_write_all(fd, bytes, size);
}

static int write_encoded(int fd, const struct encoder *encoded, uint64_t offset)
{
	return encoded->failed ? -ENOMEM :
				 write_at(fd, encoded->bytes.at, encoded->bytes.len, offset);
}

static uint64_t end_of_records(const struct file_header *header)
{
	return header->data.offset + header->data.size;
}

/* Ends the file with @features, after the records that @header counts. */
static int write_ending(int fd, const struct file_header *header, const struct encoder *features)
{
	int status = write_encoded(fd, features, end_of_records(header)) ?:
			     write_at(fd, header, sizeof(*header), 0);

	/* EINVAL: it is a device. */
	if (status == 0 &&
	    ftruncate(fd, (off_t)(end_of_records(header) + features->bytes.len)) < 0 &&
	    errno != EINVAL)
		return -errno;
	return status;
}

/* A recorder that was killed in a flush left no features; it gets those that it started with. */
static void mend_after_death(void *context)
{
	static const uint64_t none[FEATURE_BITS / 64];
	auto_call(encoder_free) struct encoder features = { 0 };
	struct writer *writer = context;
	struct file_header header = { 0 };

	if (pread(writer->file.fd, &header, sizeof(header), 0) < 0 || !header.data.size) {
		replacement_undo(&writer->file);
		return;
	}
	if (memcmp(header.features, none, sizeof(none)) == 0) {
		features_encode(writer->recording, end_of_records(&header), &features,
				header.features);
		write_ending(writer->file.fd, &header, &features);
	}
	replacement_keep(&writer->file);
}

static int write_events(struct writer *writer)
{
	const struct recording *recording = writer->recording;
	struct file_header *header = &writer->header;
	auto_call(encoder_free) struct encoder out = { 0 };

	memcpy(header->magic, FILE_MAGIC, sizeof(header->magic));
	header->size = sizeof(*header);
	header->event_size = FILE_ATTR_SIZE + sizeof(struct file_section);
	header->events.offset = header->size;
	header->events.size = recording->events.len * header->event_size;
	header->data.offset = header->events.offset + header->events.size;
	vec_for_each(event, &recording->events) {
		encode_attr(&out, &event->attr);
		encode_u64(&out, header->data.offset);
		encode_u64(&out, event->ids.len * sizeof(uint64_t));
		header->data.offset += event->ids.len * sizeof(uint64_t);
	}
	vec_for_each(event, &recording->events)
		encode_bytes(&out, event->ids.at, event->ids.len * sizeof(uint64_t));
	return write_encoded(writer->file.fd, &out, header->events.offset);
}

static void undo_after_death(void *file)
{
	replacement_undo(file);
}

static int create_file(struct writer *writer, struct tacho_error *err)
{
	/* This one serves until there can be one that has the file open. */
	auto_call(janitor_dismiss) struct janitor first __attribute__((unused)) =
		janitor_hire(undo_after_death, &writer->file);
	int status = replacement_create(&writer->file, err);

	if (status < 0)
		return status;
	writer->janitor = janitor_hire(mend_after_death, writer);
	status = write_events(writer);
	return status < 0 ? error_system(err, -status, "cannot write %s", writer->file.path) : 0;
}

int writer_open(const char *path, struct recording *recording, struct writer **opened,
		struct tacho_error *err)
{
	auto_release(writer_free) struct writer *writer = calloc(1, sizeof(*writer));

	if (!writer)
		return error_no_memory(err);
	writer->recording = recording;

	int status = replacement_plan(&writer->file, path, err) ?: create_file(writer, err);

	if (status == 0)
		*opened = take_pointer(writer);
	return status;
}

void writer_free(struct writer *writer)
{
	if (!writer->totals.bytes)
		replacement_undo(&writer->file);
	janitor_dismiss(&writer->janitor);
	replacement_close(&writer->file);
	encoder_free(&writer->features);
	encoder_free(&writer->pending);
	encoder_free(&writer->packed);
	ZSTD_freeCCtx(writer->compressor);
	free(writer);
}

/*
 * Appends the pending records. They take the place of the features, which follow them anew, so
 * the header disowns the features until all is written.
 */
static int append_pending(struct writer *writer)
{
	auto_call(encoder_free) struct encoder features = { 0 };
	struct file_header header = writer->header;

	memset(header.features, 0, sizeof(header.features));

	int status =
		write_at(writer->file.fd, &header, sizeof(header), 0) ?:
			write_encoded(writer->file.fd, &writer->pending, end_of_records(&header));

	header.data.size += writer->pending.bytes.len;
	features_encode(writer->recording, end_of_records(&header), &features, header.features);
	status = status ?: write_ending(writer->file.fd, &header, &features);
	if (status < 0)
		return status;
	writer->header = header;
	writer->totals.bytes = end_of_records(&header) + features.bytes.len;
	writer->totals.samples += writer->pending_samples;
	encoder_free(&writer->features);
	writer->features = features;
	features = (struct encoder){ 0 };
	return 0;
}

/* Each chunk is a frame of its own, so that a file may end after any flush. */
static void compress_pending(struct writer *writer)
{
	struct encoder plain = writer->pending, *out = &writer->packed;
	uint8_t frame[ZSTD_COMPRESSBOUND(FILE_CHUNK_SIZE)];

	writer->compressor = writer->compressor ?: ZSTD_createCCtx();
	out->failed = plain.failed || !writer->compressor;
	for (size_t at = 0; at < plain.bytes.len && !out->failed; at += FILE_CHUNK_SIZE) {
		size_t size = ZSTD_compressCCtx(
			writer->compressor, frame, sizeof(frame), plain.bytes.at + at,
			min_of(plain.bytes.len - at, (size_t)FILE_CHUNK_SIZE),
			(int)writer->recording->compression);

		out->failed = ZSTD_isError(size);
		encode_header(out, FILE_RECORD_ZSTD, 0, size);
		encode_bytes(out, frame, out->failed ? 0 : size);
	}
	plain.bytes.len = 0;
	writer->pending = *out;
	writer->packed = plain;
}

int writer_flush(struct writer *writer, struct tacho_error *err)
{
	bool first = !writer->totals.bytes;

	if (writer->recording->compression)
		compress_pending(writer);
	encode_header(&writer->pending, FILE_RECORD_ROUND, 0, 0);

	int status = append_pending(writer);

	writer->pending.bytes.len = 0;
	writer->pending_samples = 0;
	/* The last features fit where they were. */
	if (status < 0 && !first)
		write_ending(writer->file.fd, &writer->header, &writer->features);
	if (status < 0)
		return error_system(err, -status, "cannot write %s", writer->file.path);
	if (first)
		writer->totals.previous = replacement_keep(&writer->file);
	return 0;
}

static int take_record(void *context, const struct record *record, struct tacho_error *err)
{
	struct writer *writer = context;

	encode_bytes(&writer->pending, record->encoded.bytes, record->encoded.size);
	if (record->type == FILE_RECORD_TRACE)
		encode_bytes(&writer->pending, record->trace.bytes, record->trace.size);
	if (record->kind == RECORD_SAMPLE) {
		struct recording *recording = writer->recording;

		writer->pending_samples++;
		recording->first_sample_ns =
			min_of(recording->first_sample_ns ?: record->time, record->time);
		recording->last_sample_ns = max_of(recording->last_sample_ns, record->time);
	}
	return writer->pending.bytes.len < FLUSH_SIZE ? 0 : writer_flush(writer, err);
}

struct record_sink writer_sink(struct writer *writer)
{
	return (struct record_sink){ take_record, writer };
}

const struct writer_totals *writer_totals(const struct writer *writer)
{
	return &writer->totals;
}
