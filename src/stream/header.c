#include "stream/header.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/figure.h"
#include "base/text.h"
#include "event/generic.h"

#define FIRST_MAGIC "PERFFILE"
#define SWAPPED_MAGIC "2ELIFREP"
#define PIPE_HEADER_SIZE 16
#define FEATURE_FILES 2
#define FEATURE_COUNTS 19
#define FEATURE_DIRECTORY 24
#define UPDATE_NAME 2
#define TYPE_NAME_SIZE 64
#define EVENTS_LIMIT 8192
#define IDS_LIMIT_IN_ALL (4 << 20)

/* The name of an event that the recording has not named yet, and may never. */
static void name_from_attr(const struct perf_event_attr *attr, char *name, size_t size)
{
	const char *level = attr->exclude_kernel ? ":u" : attr->exclude_user ? ":k" : "";
	struct generic_event generic;

	/* As perf says of one that counts on the host and in guests alike. */
	if (!*level && !attr->exclude_host && !attr->exclude_guest)
		level = ":HG";
	for (size_t i = 0; generic_event_at(i, &generic); i++) {
		if (generic.type == attr->type && generic.config == attr->config) {
			snprintf(name, size, "%s%s", generic.name, level);
			return;
		}
	}
	if (attr->type == PERF_TYPE_RAW)
		snprintf(name, size, "r%llx%s", attr->config, level);
	else
		snprintf(name, size, "type=%u,config=%#llx%s", attr->type, attr->config, level);
}

/* Attributes grow with the kernel: the fields that @c lacks are zero, and newer ones are left. */
static int add_event(struct recording *recording, struct cursor c)
{
	struct perf_event_attr attr = { 0 };
	char name[64];

	if (c.size < PERF_ATTR_SIZE_VER0)
		return -EBADMSG;
	if (recording->events.len >= EVENTS_LIMIT)
		return -E2BIG;
	memcpy(&attr, c.data, min_of(c.size, sizeof(attr)));
	name_from_attr(&attr, name, sizeof(name));
	return recording_add_event(recording, &attr, name);
}

static int add_ids(struct recording *recording, struct cursor *c)
{
	int status = 0;

	if (recording->event_by_id.len + cursor_left(c) / sizeof(uint64_t) > IDS_LIMIT_IN_ALL)
		return -E2BIG;
	while (status == 0 && cursor_left(c))
		status = recording_add_id(recording, (uint32_t)recording->events.len - 1,
					  cursor_u64(c));
	return status < 0 ? status : cursor_status(c);
}

static struct file_section read_section(struct cursor *c)
{
	uint64_t offset = cursor_u64(c);

	return (struct file_section){ offset, cursor_u64(c) };
}

/* A sparse file can be of any size, so its own is no bound on what is read at once. */
static struct cursor view_part(struct window *window, struct file_section section)
{
	if (section.size > HEADER_PART_LIMIT && section.size <= window->size)
		return (struct cursor){ .failure = HEADER_PART_TOO_LARGE,
					.failed_at = section.offset };
	return window_view(window, section.offset, section.size);
}

static int too_many_events(struct tacho_error *err)
{
	return error_set(err, E2BIG, "it has more than %s events, or %s descriptors of them",
			 figure_count(EVENTS_LIMIT).text, figure_count(IDS_LIMIT_IN_ALL).text);
}

static int read_events(struct window *window, const struct file_header *header,
		       struct recording *recording, struct tacho_error *err)
{
	/* Sections could all claim the same large part. */
	uint64_t unclaimed = IDS_LIMIT_IN_ALL * sizeof(uint64_t);

	for (uint64_t at = 0; at < header->events.size; at += header->event_size) {
		struct cursor c =
			window_view(window, header->events.offset + at, header->event_size);
		int status =
			add_event(recording, cursor_slice(&c, header->event_size -
								      sizeof(struct file_section)));
		struct file_section ids = read_section(&c);

		if (status == 0 && ids.size > unclaimed)
			status = ids.size > window->size ? -EBADMSG : -E2BIG;
		if (status == 0 && ids.size) {
			unclaimed -= ids.size;
			c = window_view(window, ids.offset, ids.size);
			status = add_ids(recording, &c);
		}
		if (status == -ENOMEM)
			return error_no_memory(err);
		if (status == -E2BIG)
			return too_many_events(err);
		if (status < 0)
			return error_set(err, EBADMSG, "its events are damaged at offset %" PRIu64,
					 header->events.offset + at);
	}
	return 0;
}

static int rename_event(struct recording *recording, size_t event, const char *name)
{
	name = intern_string(&recording->texts, name);
	if (name)
		recording->events.at[event].name = name;
	return name ? 0 : -ENOMEM;
}

/* The oldest recordings name their events by config, in the order of the events. */
static int take_type_name(struct recording *recording, struct cursor *c)
{
	uint64_t config = cursor_u64(c);
	struct cursor field = cursor_slice(c, min_of(cursor_left(c), (size_t)TYPE_NAME_SIZE));
	const char *name = field.data ? cursor_string(&field) : "";
	size_t event = recording->type_names++;

	if (!*name || event >= recording->events.len ||
	    recording->events.at[event].attr.config != config)
		return cursor_status(c);
	return rename_event(recording, event, name);
}

static bool has_feature(const struct file_header *header, unsigned int bit)
{
	return header->features[bit / 64] >> bit % 64 & 1;
}

static int read_features(struct window *window, const struct file_header *header,
			 struct recording *recording, struct damage *damage)
{
	uint64_t entry = header->data.offset + header->data.size;

	for (unsigned int bit = 0; bit < FEATURE_BITS; bit++) {
		if (!has_feature(header, bit))
			continue;

		struct cursor c = window_view(window, entry, sizeof(struct file_section));
		struct file_section section = read_section(&c);

		entry += sizeof(struct file_section);
		if (!c.failure && section.size && feature_known(bit)) {
			c = view_part(window, section);
			if (features_decode(recording, bit, &c) == -ENOMEM)
				return -ENOMEM;
		}
		if (c.failure)
			damage_note(damage, c.failure, c.failed_at);
	}
	return 0;
}

static int check_magic(struct window *window, struct file_header *header, struct tacho_error *err)
{
	struct cursor c = window_view(window, 0, PIPE_HEADER_SIZE);

	if (c.size)
		memcpy(header, c.data, c.size);

	bool first = memcmp(header->magic, FIRST_MAGIC, sizeof(header->magic)) == 0;

	if (memcmp(header->magic, SWAPPED_MAGIC, sizeof(header->magic)) == 0 ||
	    (first && header->size > UINT32_MAX))
		return error_set(err, ENOTSUP, "tacho does not read big-endian recordings");
	if (!first && memcmp(header->magic, FILE_MAGIC, sizeof(header->magic)) != 0)
		return error_set(err, EBADMSG,
				 window->size ? "it is not a recording" : "it is empty");
	if (header->size == PIPE_HEADER_SIZE || window->seekable)
		return 0;

	int status = error_set(err, ESPIPE, "this recording cannot be read from a pipe");

	error_remedy(err, "name the file itself, or make it with 'perf record -o -'");
	return status;
}

/* These would read as recordings without samples. */
static int check_kind(const struct file_header *header, struct tacho_error *err)
{
	if (has_feature(header, FEATURE_COUNTS)) {
		error_describe(err, ENOTSUP, "it holds the counts of 'perf stat record'");
		error_remedy(err, "perf stat -x, report -i FILE 2>&1 | tacho stat -i -");
	} else if (has_feature(header, FEATURE_DIRECTORY)) {
		error_describe(err, ENOTSUP, "its samples are in other files, one for each thread");
		error_remedy(err, "record again without perf's --threads");
	} else {
		return 0;
	}
	return -ENOTSUP;
}

int header_read(struct window *window, struct recording *recording, struct layout *layout,
		struct damage *damage, struct tacho_error *err)
{
	struct file_header header = { 0 };
	int status = check_magic(window, &header, err);

	*layout = (struct layout){ .start = PIPE_HEADER_SIZE, .end = UINT64_MAX };
	if (status < 0 || header.size == PIPE_HEADER_SIZE)
		return status;

	struct cursor c = window_view(window, 0, min_of(header.size, sizeof(header)));

	if (c.size)
		memcpy(&header, c.data, c.size);
	if (header.events.size == 0 ||
	    header.event_size < PERF_ATTR_SIZE_VER0 + sizeof(struct file_section) ||
	    header.event_size > UINT16_MAX || header.events.size % header.event_size)
		return error_set(err, EBADMSG, "its header is damaged");
	status = check_kind(&header, err) ?: read_events(window, &header, recording, err);
	if (status < 0)
		return status;
	*layout = (struct layout){ header.data.offset, UINT64_MAX, header.data.size == 0 };
	for (c = view_part(window, header.type_names); cursor_left(&c);)
		if (take_type_name(recording, &c) == -ENOMEM)
			return error_no_memory(err);
	if (layout->unfinished)
		return 0;
	layout->end = layout->start + min_of(header.data.size, UINT64_MAX - 1 - layout->start);
	return read_features(window, &header, recording, damage) < 0 ? error_no_memory(err) : 0;
}

static int take_event(struct recording *recording, struct cursor *c)
{
	struct cursor start = *c;

	cursor_take(&start, offsetof(struct perf_event_attr, size));

	int status =
		add_event(recording, cursor_slice(c, cursor_u32(&start) ?: PERF_ATTR_SIZE_VER0));

	if (status == -EBADMSG)
		return cursor_fail(c, "an event's attributes have an impossible size");
	status = status ?: add_ids(recording, c);
	return status == -E2BIG ? cursor_fail(c, "it has too many events") : status;
}

static int take_update(struct recording *recording, struct cursor *c)
{
	uint64_t kind = cursor_u64(c);
	const struct map_entry *event = map_find(&recording->event_by_id, cursor_u64(c));
	const char *name = kind == UPDATE_NAME && event ? cursor_string(c) : "";

	return *name ? rename_event(recording, event->number, name) : cursor_status(c);
}

static int take_feature(struct recording *recording, struct cursor *c)
{
	uint64_t bit = cursor_u64(c);

	if (bit >= FEATURE_BITS || !feature_known(bit) || !cursor_left(c))
		return cursor_status(c);
	return features_decode(recording, bit, c);
}

int header_take_record(struct recording *recording, uint32_t type, struct cursor *c)
{
	if (type == FILE_RECORD_BUILD_ID)
		return features_decode(recording, FEATURE_FILES, c);
	cursor_take(c, sizeof(struct perf_event_header));
	switch (type) {
	case FILE_RECORD_EVENT:
		return take_event(recording, c);
	case FILE_RECORD_TYPE_NAME:
		return take_type_name(recording, c);
	case FILE_RECORD_EVENT_UPDATE:
		return take_update(recording, c);
	case FILE_RECORD_FEATURE:
		return take_feature(recording, c);
	default:
		return 0;
	}
}
