#include "stream/writer.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <zstd.h>

#include "base/destination.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "stream/format.h"

#define FLUSH_SIZE (1 << 20)

struct writer {
	const char *path;
	const struct recording *recording;
	int fd;
	bool created;
	struct destination to;
	char previous[NAME_MAX + 1]; /* the name of the earlier file, or "" */
	char previous_path[PATH_MAX + NAME_MAX];
	struct file_header header; /* of the flushed records, with no features */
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

static int rename_beside(const struct writer *writer, const char *from, const char *to)
{
	return renameat(writer->to.directory, from, writer->to.directory, to) < 0 ? -errno : 0;
}

static int set_aside(struct writer *writer)
{
	auto_close int placeholder = destination_create_beside(&writer->to, 0600, writer->previous);

	if (placeholder < 0)
		return placeholder;

	int status = rename_beside(writer, writer->to.name, writer->previous);

	if (status < 0) {
		unlinkat(writer->to.directory, writer->previous, 0);
		writer->previous[0] = '\0';
	}
	return status;
}

/* If it cannot be renamed it stays where it is, which the totals tell. */
static void keep_previous(struct writer *writer)
{
	char old[NAME_MAX + sizeof(".old")];
	struct stat about;

	if (fstatat(writer->to.directory, writer->previous, &about, AT_SYMLINK_NOFOLLOW) == 0 &&
	    about.st_size == 0) {
		unlinkat(writer->to.directory, writer->previous, 0);
		return;
	}
	snprintf(old, sizeof(old), "%s.old", writer->to.name);
	snprintf(writer->previous_path, sizeof(writer->previous_path), "%.*s%s",
		 (int)(text_basename(writer->path) - writer->path), writer->path,
		 rename_beside(writer, writer->previous, old) == 0 ? old : writer->previous);
	writer->totals.previous = writer->previous_path;
}

/* Always a new file, so that no earlier owner, link or mode lets another user read it. */
static int create_file(struct writer *writer, struct tacho_error *err)
{
	const struct destination *to = &writer->to;
	struct stat about;

	if (text_equal(writer->path, "-"))
		return error_set(err, EINVAL, "a recording cannot go to standard output");

	int status = destination_find(&writer->to, writer->path, 0, err);

	if (status < 0)
		return status;

	bool exists = fstatat(to->directory, to->name, &about, AT_SYMLINK_NOFOLLOW) == 0;

	if (exists && S_ISCHR(about.st_mode)) {
		writer->fd = openat(to->directory, to->name,
				    O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NOFOLLOW);
	} else if (exists && !S_ISREG(about.st_mode)) {
		return error_set(err, EINVAL, "cannot write %s: it is not a regular file",
				 writer->path);
	} else if (!exists || (status = set_aside(writer)) == 0) {
		writer->fd = openat(to->directory, to->name,
				    O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0600);
		writer->created = writer->fd >= 0;
	}
	if (writer->fd < 0)
		return error_system(err, status < 0 ? -status : errno, "cannot write %s",
				    writer->path);
	return 0;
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
	return write_encoded(writer->fd, &out, header->events.offset);
}

int writer_open(const char *path, const struct recording *recording, struct writer **opened,
		struct tacho_error *err)
{
	auto_release(writer_free) struct writer *writer = malloc(sizeof(*writer));

	if (!writer)
		return error_no_memory(err);
	*writer = (struct writer){
		.path = path, .recording = recording, .fd = -1, .to = DESTINATION_NONE
	};

	int status = create_file(writer, err);

	if (status < 0)
		return status;
	status = write_events(writer);
	if (status < 0)
		return error_system(err, -status, "cannot write %s", path);
	*opened = take_pointer(writer);
	return 0;
}

void writer_free(struct writer *writer)
{
	if (writer->fd >= 0)
		close(writer->fd);
	if (!writer->totals.bytes && writer->previous[0])
		rename_beside(writer, writer->previous, writer->to.name);
	else if (!writer->totals.bytes && writer->created)
		unlinkat(writer->to.directory, writer->to.name, 0);
	destination_close(&writer->to);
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
	struct file_header header = writer->header;
	struct encoder *pending = &writer->pending;
	uint64_t end = header.data.offset + header.data.size;
	int status = write_at(writer->fd, &header, sizeof(header), 0);

	header.data.size += pending->bytes.len;
	features_encode(writer->recording, end + pending->bytes.len, pending, header.features);
	if (status == 0)
		status = write_encoded(writer->fd, pending, end);
	if (status == 0)
		status = write_at(writer->fd, &header, sizeof(header), 0);
	if (status == 0) {
		writer->header.data = header.data;
		writer->totals.bytes = end + pending->bytes.len;
		writer->totals.samples += writer->pending_samples;
	}
	pending->bytes.len = 0;
	writer->pending_samples = 0;
	return status;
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

	if (status < 0) {
		if (!first)
			append_pending(writer); /* the features fit where they were before */
		return error_system(err, -status, "cannot write %s", writer->path);
	}
	if (first && writer->previous[0])
		keep_previous(writer);
	return 0;
}

static int take_record(void *context, const struct record *record, struct tacho_error *err)
{
	struct writer *writer = context;

	encode_bytes(&writer->pending, record->encoded.bytes, record->encoded.size);
	if (record->type == FILE_RECORD_TRACE)
		encode_bytes(&writer->pending, record->trace.bytes, record->trace.size);
	writer->pending_samples += record->kind == RECORD_SAMPLE;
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
