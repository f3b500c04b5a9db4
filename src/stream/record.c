#include "stream/record.h"

#include <sys/mman.h>

#include "base/macros.h"

#define WORD sizeof(uint64_t)

/* Newer than some kernel headers that tacho builds with. */
#define BRANCH_COUNTERS (1U << 19)

#define READ_FORMAT_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

#define TRAILER_FIELDS                                                                             \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |             \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

#define SHORT_FIELDS (TRAILER_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD)

/* The bytes of one word for each bit. */
static size_t words_of(uint64_t bits)
{
	return (size_t)__builtin_popcountll(bits) * WORD;
}

static void skip_array(struct cursor *c, uint64_t count, size_t element_size)
{
	if (count > cursor_left(c) / element_size)
		cursor_fail(c, "an array is longer than its record");
	else
		cursor_take(c, count * element_size);
}

static void skip_counts(struct cursor *c, const struct perf_event_attr *attr)
{
	uint64_t format = attr->read_format;
	uint64_t members = format & PERF_FORMAT_GROUP ? cursor_u64(c) : 1;

	cursor_take(c, words_of(format & READ_FORMAT_TIMES));
	skip_array(c, members, WORD + words_of(format & (PERF_FORMAT_ID | READ_FORMAT_LOST)));
}

static void skip_call_chain(struct cursor *c, const struct perf_event_attr *attr)
{
	skip_array(c, cursor_u64(c), WORD);
}

static void skip_raw(struct cursor *c, const struct perf_event_attr *attr)
{
	cursor_take(c, cursor_u32(c));
}

static void skip_branches(struct cursor *c, const struct perf_event_attr *attr)
{
	uint64_t count = cursor_u64(c);

	cursor_take(c, words_of(attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX));
	skip_array(c, count,
		   sizeof(struct perf_branch_entry) +
			   words_of(attr->branch_sample_type & BRANCH_COUNTERS));
}

static void skip_user_registers(struct cursor *c, const struct perf_event_attr *attr)
{
	if (cursor_u64(c) != PERF_SAMPLE_REGS_ABI_NONE)
		cursor_take(c, words_of(attr->sample_regs_user));
}

static void skip_registers(struct cursor *c, const struct perf_event_attr *attr)
{
	if (cursor_u64(c) != PERF_SAMPLE_REGS_ABI_NONE)
		cursor_take(c, words_of(attr->sample_regs_intr));
}

static void skip_user_stack(struct cursor *c, const struct perf_event_attr *attr)
{
	uint64_t size = cursor_u64(c);

	cursor_take(c, size);
	if (size && cursor_u64(c) > size)
		cursor_fail(c, "a stack is longer than its space");
}

static void skip_aux(struct cursor *c, const struct perf_event_attr *attr)
{
	cursor_take(c, cursor_u64(c));
}

/* A word, or with @skip a span, and its place in struct record. */
struct field_layout {
	uint64_t bits;
	size_t offset;
	void (*skip)(struct cursor *c, const struct perf_event_attr *attr);
};

#define AT(member) offsetof(struct record, member)

/* In the order of the bytes, which is not that of the bits. */
static const struct field_layout sample_layout[] = {
	{ PERF_SAMPLE_IDENTIFIER, AT(id) },
	{ PERF_SAMPLE_IP, AT(sample.ip) },
	{ PERF_SAMPLE_TID, AT(task) },
	{ PERF_SAMPLE_TIME, AT(time) },
	{ PERF_SAMPLE_ADDR, AT(sample.address) },
	{ PERF_SAMPLE_ID, AT(id) },
	{ PERF_SAMPLE_STREAM_ID, AT(stream_id) },
	{ PERF_SAMPLE_CPU, AT(cpu) },
	{ PERF_SAMPLE_PERIOD, AT(sample.period) },
	{ PERF_SAMPLE_READ, AT(sample.counts), skip_counts },
	{ PERF_SAMPLE_CALLCHAIN, AT(sample.call_chain), skip_call_chain },
	{ PERF_SAMPLE_RAW, AT(sample.raw), skip_raw },
	{ PERF_SAMPLE_BRANCH_STACK, AT(sample.branches), skip_branches },
	{ PERF_SAMPLE_REGS_USER, AT(sample.user_registers), skip_user_registers },
	{ PERF_SAMPLE_STACK_USER, AT(sample.user_stack), skip_user_stack },
	{ PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, AT(sample.weight) },
	{ PERF_SAMPLE_DATA_SRC, AT(sample.data_source) },
	{ PERF_SAMPLE_TRANSACTION, AT(sample.transaction) },
	{ PERF_SAMPLE_REGS_INTR, AT(sample.registers), skip_registers },
	{ PERF_SAMPLE_PHYS_ADDR, AT(sample.physical_address) },
	{ PERF_SAMPLE_CGROUP, AT(sample.cgroup) },
	{ PERF_SAMPLE_DATA_PAGE_SIZE, AT(sample.data_page_size) },
	{ PERF_SAMPLE_CODE_PAGE_SIZE, AT(sample.code_page_size) },
	{ PERF_SAMPLE_AUX, AT(sample.aux), skip_aux },
	{ 0 },
};

static const struct field_layout trailer_layout[] = {
	{ PERF_SAMPLE_TID, AT(task) },
	{ PERF_SAMPLE_TIME, AT(time) },
	{ PERF_SAMPLE_ID, AT(id) },
	{ PERF_SAMPLE_STREAM_ID, AT(stream_id) },
	{ PERF_SAMPLE_CPU, AT(cpu) },
	{ PERF_SAMPLE_IDENTIFIER, AT(id) },
	{ 0 },
};

static void decode_fields(const struct field_layout *field, const struct perf_event_attr *attr,
			  struct cursor *c, struct record *record)
{
	for (uint64_t left = record->fields; left && field->bits; left &= ~field++->bits) {
		if (!(left & field->bits))
			continue;

		char *to = (char *)record + field->offset;
		size_t start = c->at;

		if (field->skip) {
			field->skip(c, attr);
			memcpy(to, &(struct span){ c->data + start, c->at - start },
			       sizeof(struct span));
		} else {
			memcpy(to, &(uint64_t){ cursor_u64(c) }, WORD);
		}
	}
	record->cpu &= UINT32_MAX;
}

bool record_count_at(const struct record *record, const struct perf_event_attr *attr, size_t index,
		     struct record_count *count)
{
	struct cursor c = cursor_over(record->sample.counts.bytes, record->sample.counts.size, 0);
	uint64_t format = attr->read_format;
	bool group = format & PERF_FORMAT_GROUP;
	size_t times = words_of(format & READ_FORMAT_TIMES);

	if (!(format & PERF_FORMAT_ID) || index >= (group ? cursor_u64(&c) : 1))
		return false;
	cursor_take(&c,
		    group ? times + index * (2 * WORD + words_of(format & READ_FORMAT_LOST)) : 0);
	count->value = cursor_u64(&c);
	cursor_take(&c, group ? 0 : times);
	count->id = cursor_u64(&c);
	return !c.failure;
}

struct cursor record_branches(const struct record *record, const struct perf_event_attr *attr)
{
	struct cursor c =
		cursor_over(record->sample.branches.bytes, record->sample.branches.size, 0);
	uint64_t count = cursor_u64(&c);

	cursor_take(&c, words_of(attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX));
	return cursor_slice(&c, count * sizeof(struct perf_branch_entry));
}

size_t record_trailer_size(const struct perf_event_attr *attr)
{
	return attr->sample_id_all ? words_of(attr->sample_type & TRAILER_FIELDS) : 0;
}

/* All events of a recording put the id in one place, so the first one's layout finds it. */
static uint64_t peek_id(const struct perf_event_attr *attr, struct cursor c, bool is_sample)
{
	uint64_t type = attr->sample_type;
	uint64_t before = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
	uint64_t after = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;

	if (type & PERF_SAMPLE_IDENTIFIER)
		before = after = 0;
	else if (!(type & PERF_SAMPLE_ID))
		return 0;
	if (is_sample)
		cursor_take(&c, words_of(type & before));
	else if (attr->sample_id_all)
		cursor_take(&c, cursor_left(&c) - WORD - words_of(type & after));
	else
		return 0;
	return cursor_u64(&c);
}

/* False if the record names an event that the recording lacks. */
static bool find_event(const struct recording *recording, const struct cursor *c, bool is_sample,
		       uint32_t *event)
{
	if (recording->events.len == 1)
		return true;

	uint64_t id = peek_id(&recording->events.at[0].attr, *c, is_sample);
	const struct map_entry *entry = map_find(&recording->event_by_id, id);

	if (entry)
		*event = (uint32_t)entry->number;
	return entry || id == 0;
}

static void decode_sample(const struct perf_event_attr *attr, struct cursor *c,
			  struct record *record)
{
	record->kind = RECORD_SAMPLE;
	record->fields = attr->sample_type;
	record->sample.period = attr->freq ? 1 : attr->sample_period;
	decode_fields(sample_layout, attr, c, record);
}

/* Decodes the trailer and cuts it off. */
static void decode_trailer(const struct perf_event_attr *attr, struct cursor *c,
			   struct record *record)
{
	size_t size = record_trailer_size(attr);

	if (size > cursor_left(c)) {
		cursor_fail(c, "a record is too short");
	} else if (size) {
		c->size -= size;

		struct cursor trailer = cursor_over(c->data + c->size, size, 0);

		record->fields = attr->sample_type & TRAILER_FIELDS;
		decode_fields(trailer_layout, attr, &trailer, record);
	}
}

static struct record_task decode_task(struct cursor *c)
{
	int32_t pid = (int32_t)cursor_u32(c);

	return (struct record_task){ pid, (int32_t)cursor_u32(c) };
}

static void decode_map_details(struct cursor *c, struct record *record)
{
	struct record_map *map = &record->map;
	struct cursor file = cursor_slice(c, sizeof(uint32_t) + RECORDED_ID_SIZE);

	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		uint8_t size = (uint8_t)cursor_u32(&file);
		const void *id = cursor_take(&file, size);

		if (!file.failure) {
			map->id.size = size;
			memcpy(map->id.bytes, id, size);
		}
	} else {
		map->device = cursor_u64(&file);
		map->inode = cursor_u64(&file);
	}
	cursor_take(c, sizeof(uint32_t)); /* the protection */
	map->shared = cursor_u32(c) & MAP_SHARED;
}

static void decode_map(struct cursor *c, bool extended, struct record *record)
{
	struct record_map *map = &record->map;

	record->kind = RECORD_MAP;
	record->task = decode_task(c);
	map->start = cursor_u64(c);
	map->size = cursor_u64(c);
	map->offset = cursor_u64(c);
	map->executable = !(record->misc & PERF_RECORD_MISC_MMAP_DATA);
	if (extended)
		decode_map_details(c, record);
	map->path = cursor_string(c);
}

static void decode_body(uint32_t type, struct cursor *c, struct record *record)
{
	switch (type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		decode_map(c, type == PERF_RECORD_MMAP2, record);
		break;
	case PERF_RECORD_COMM:
		record->kind = RECORD_NAME;
		record->task = decode_task(c);
		record->name = cursor_string(c);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		record->kind = type == PERF_RECORD_FORK ? RECORD_FORK : RECORD_EXIT;
		record->task.pid = (int32_t)cursor_u32(c);
		record->parent.pid = (int32_t)cursor_u32(c);
		record->task.tid = (int32_t)cursor_u32(c);
		record->parent.tid = (int32_t)cursor_u32(c);
		break;
	case PERF_RECORD_LOST:
		record->kind = RECORD_LOST;
		record->id = cursor_u64(c);
		record->lost = cursor_u64(c);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		/* With no time, it is perf's closing total of what PERF_RECORD_LOST has told. */
		record->kind = record->time ? RECORD_LOST : RECORD_OTHER;
		record->lost = cursor_u64(c);
		break;
	case PERF_RECORD_THROTTLE:
		record->kind = RECORD_THROTTLE;
		break;
	default:
		break;
	}
}

static void decode_header(struct cursor *c, struct record *record)
{
	*record = (struct record){ .task = { -1, -1 }, .encoded = { c->data, c->size } };
	record->type = cursor_u32(c);
	record->misc = cursor_u16(c);
	cursor_take(c, sizeof(uint16_t));
}

static int decode_rest(const struct perf_event_attr *attr, struct cursor *c, struct record *record)
{
	if (record->type == PERF_RECORD_SAMPLE) {
		decode_sample(attr, c, record);
	} else {
		decode_trailer(attr, c, record);
		decode_body(record->type, c, record);
	}
	return cursor_status(c);
}

int record_decode(const struct recording *recording, struct cursor *c, struct record *record)
{
	decode_header(c, record);

	bool is_sample = record->type == PERF_RECORD_SAMPLE;

	if (record->type == 0 || record->type >= PERF_RECORD_MAX ||
	    (!find_event(recording, c, is_sample, &record->event) && is_sample))
		return cursor_status(c);
	return decode_rest(&recording->events.at[record->event].attr, c, record);
}

void record_decode_as(const struct recording *recording, uint32_t event, struct span encoded,
		      struct record *record)
{
	struct cursor c = cursor_over(encoded.bytes, encoded.size, 0);

	decode_header(&c, record);
	record->event = event;
	decode_rest(&recording->events.at[event].attr, &c, record);
}

struct sample_shape sample_shape_of(uint64_t fields)
{
	struct sample_shape shape = { fields };

	if (fields & ~(SHORT_FIELDS | PERF_SAMPLE_CALLCHAIN) || !(fields & PERF_SAMPLE_TIME))
		return shape;
	for (const struct field_layout *field = sample_layout; !field->skip; field++) {
		if (field->bits == PERF_SAMPLE_TIME)
			shape.time_word = shape.words;
		if (field->bits & fields)
			shape.places[shape.words++] = (uint16_t)field->offset;
	}
	return shape;
}

bool record_sample_event(const struct recording *recording, struct span encoded, uint32_t *event)
{
	struct cursor c = cursor_over(encoded.bytes, encoded.size, 0);

	cursor_take(&c, sizeof(struct perf_event_header));
	return find_event(recording, &c, true, event);
}
