/* The parts of perf.data that describe a recording. */
#include "base/cleanup.h"
#include "base/macros.h"
#include "stream/format.h"

/* Set in the header of a file's entry when the byte after its build id gives the length. */
#define ID_HAS_SIZE (1U << 15)

struct feature {
	unsigned int bit;
	void (*encode)(const struct recording *recording, struct encoder *out);
	int (*decode)(struct recording *recording, struct cursor *c);
	size_t text; /* without those two: where its one text is in the recording */
	bool raw;    /* or: it is kept as it is, for others to read */
};

static void encode_string(struct encoder *out, const char *text)
{
	encode_u32(out, (uint32_t)encoded_text_size(text));
	encode_text(out, text);
}

static int decode_string(struct recording *recording, struct cursor *c, const char **text)
{
	struct cursor field = cursor_slice(c, cursor_u32(c));
	const char *borrowed = cursor_string(&field);

	if (field.failure)
		return cursor_fail(c, field.failure);

	const char *copy = intern_string(&recording->texts, borrowed);

	if (!copy)
		return -ENOMEM;
	*text = copy;
	return 0;
}

struct file_entry {
	int32_t machine; /* -1 for the host */
	uint8_t id[RECORDED_ID_SIZE];
	uint32_t id_size;
};

static void encode_files(const struct recording *recording, struct encoder *out)
{
	vec_for_each(file, &recording->files) {
		struct file_entry entry = { .machine = -1, .id_size = file->id.size };
		uint16_t mode = file->kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;

		if (!file->id.size)
			continue;
		memcpy(entry.id, file->id.bytes, file->id.size);
		encode_header(out, 0, mode | ID_HAS_SIZE,
			      sizeof(entry) + encoded_text_size(file->path));
		encode_bytes(out, &entry, sizeof(entry));
		encode_text(out, file->path);
	}
}

static int decode_files(struct recording *recording, struct cursor *c)
{
	while (cursor_left(c)) {
		cursor_take(c, sizeof(uint32_t));

		uint16_t misc = cursor_u16(c);
		uint16_t mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
		struct cursor body =
			cursor_slice(c, cursor_u16(c) - sizeof(struct perf_event_header));
		const uint8_t *entry = cursor_take(&body, sizeof(struct file_entry));
		struct recorded_file file = {
			.path = cursor_string(&body),
			.id.size = RECORDED_ID_SIZE,
			.kernel = mode == PERF_RECORD_MISC_KERNEL,
		};

		if (body.failure)
			return cursor_fail(c, body.failure);
		/* A virtual machine's file may have the path of one of the host's. */
		if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
			continue;
		if (misc & ID_HAS_SIZE)
			file.id.size =
				min_of(file.id.size, entry[offsetof(struct file_entry, id_size)]);
		memcpy(file.id.bytes, entry + offsetof(struct file_entry, id), file.id.size);
		if (recording_add_file(recording, &file) < 0)
			return -ENOMEM;
	}
	return 0;
}

static void encode_cpus(const struct recording *recording, struct encoder *out)
{
	encode_u32(out, recording->cpus_possible);
	encode_u32(out, recording->cpus_online);
}

static int decode_cpus(struct recording *recording, struct cursor *c)
{
	recording->cpus_possible = cursor_u32(c);
	recording->cpus_online = cursor_u32(c);
	return cursor_status(c);
}

static void encode_command_line(const struct recording *recording, struct encoder *out)
{
	encode_u32(out, (uint32_t)recording->command_line.len);
	vec_for_each(word, &recording->command_line)
		encode_string(out, *word);
}

static int decode_command_line(struct recording *recording, struct cursor *c)
{
	for (uint32_t words = cursor_u32(c); words > 0; words--) {
		const char *word = NULL;
		int status = decode_string(recording, c, &word);

		if (status < 0)
			return status;
		if (vec_push(&recording->command_line, word) < 0)
			return -ENOMEM;
	}
	return cursor_status(c);
}

static void encode_event_names(const struct recording *recording, struct encoder *out)
{
	encode_u32(out, (uint32_t)recording->events.len);
	encode_u32(out, FILE_ATTR_SIZE);
	vec_for_each(event, &recording->events) {
		encode_attr(out, &event->attr);
		encode_u32(out, (uint32_t)event->ids.len);
		encode_string(out, event->name);
		encode_bytes(out, event->ids.at, event->ids.len * sizeof(uint64_t));
	}
}

static int decode_event_names(struct recording *recording, struct cursor *c)
{
	size_t count = min_of((size_t)cursor_u32(c), recording->events.len);
	uint32_t attr_size = cursor_u32(c);

	for (size_t i = 0; i < count; i++) {
		cursor_take(c, attr_size);

		uint64_t ids = cursor_u32(c);
		int status = decode_string(recording, c, &recording->events.at[i].name);

		if (status < 0)
			return status;
		cursor_take(c, ids * sizeof(uint64_t));
	}
	return cursor_status(c);
}

/* Those whose leader reads the others at each sample, which then take none of their own. */
static void encode_groups(const struct recording *recording, struct encoder *out)
{
	auto_call(encoder_free) struct encoder groups = { 0 };
	uint32_t count = 0;

	for (uint32_t leader = 0, end; leader < recording->events.len; leader = end) {
		for (end = leader + 1;
		     end < recording->events.len && !recording->events.at[end].attr.sample_period;)
			end++;
		if (end - leader == 1)
			continue;
		encode_string(&groups, "{anon_group}");
		encode_u32(&groups, leader);
		encode_u32(&groups, end - leader);
		count++;
	}
	if (count)
		encode_u32(out, count);
	encode_bytes(out, groups.bytes.at, groups.bytes.len);
	out->failed |= groups.failed;
}

/* perf needs them for --time in percent. */
static void encode_sample_times(const struct recording *recording, struct encoder *out)
{
	if (!recording->last_sample_ns)
		return;
	encode_u64(out, recording->first_sample_ns);
	encode_u64(out, recording->last_sample_ns);
}

static void encode_compression(const struct recording *recording, struct encoder *out)
{
	const struct {
		uint32_t version, method, level, ratio, buffer_size;
	} zstd = { 0, 1, recording->compression, 1, 2 * FILE_CHUNK_SIZE + UINT16_MAX };

	if (recording->compression)
		encode_bytes(out, &zstd, sizeof(zstd));
}

/* In rising order of bits. The last is tacho's own, far from those that perf has given out. */
static const struct feature features[] = {
	{ FEATURE_TRACING_DATA, .raw = true },
	{ 2, encode_files, decode_files },
	{ 3, .text = offsetof(struct recording, host) },
	{ 4, .text = offsetof(struct recording, kernel_release) },
	{ 6, .text = offsetof(struct recording, architecture) },
	{ 7, encode_cpus, decode_cpus },
	{ 8, .text = offsetof(struct recording, cpu_name) },
	{ 9, .text = offsetof(struct recording, cpu_id) },
	{ 11, encode_command_line, decode_command_line },
	{ 12, encode_event_names, decode_event_names },
	{ FEATURE_NUMA_TOPOLOGY, .raw = true },
	{ 17, encode_groups },
	{ FEATURE_CACHE, .raw = true },
	{ 21, encode_sample_times },
	{ FEATURE_MEM_TOPOLOGY, .raw = true },
	{ 27, encode_compression },
	{ 250, .text = offsetof(struct recording, result_json) },
	{ FEATURE_PLACEMENT, .raw = true },
};

static void encode_feature(const struct feature *feature, const struct recording *recording,
			   struct encoder *out)
{
	if (feature->raw) {
		struct span bytes = recording_feature(recording, feature->bit);

		encode_bytes(out, bytes.bytes, bytes.size);
		return;
	}
	if (feature->encode) {
		feature->encode(recording, out);
		return;
	}

	const char *text = *(const char *const *)((const char *)recording + feature->text);

	if (text)
		encode_string(out, text);
}

void features_encode(const struct recording *recording, uint64_t offset, struct encoder *out,
		     uint64_t bits[FEATURE_BITS / 64])
{
	auto_call(encoder_free) struct encoder contents = { 0 };
	struct file_section table[ARRAY_SIZE(features)];
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		size_t start = contents.bytes.len;

		encode_feature(&features[i], recording, &contents);
		if (contents.bytes.len == start)
			continue;
		table[count++] = (struct file_section){ start, contents.bytes.len - start };
		bits[features[i].bit / 64] |= UINT64_C(1) << features[i].bit % 64;
	}
	for (size_t i = 0; i < count; i++) {
		encode_u64(out, offset + count * sizeof(*table) + table[i].offset);
		encode_u64(out, table[i].size);
	}
	encode_bytes(out, contents.bytes.at, contents.bytes.len);
	out->failed |= contents.failed;
}

static const struct feature *find_feature(unsigned int bit)
{
	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		if (features[i].bit == bit)
			return &features[i];
	return NULL;
}

bool feature_known(unsigned int bit)
{
	const struct feature *feature = find_feature(bit);

	return feature && (feature->decode || !feature->encode);
}

int features_decode(struct recording *recording, unsigned int bit, struct cursor *c)
{
	const struct feature *feature = find_feature(bit);

	if (feature->raw)
		return cursor_status(c) ?:
					  recording_set_feature(recording, bit, c->data + c->at,
								cursor_left(c));
	if (feature->decode)
		return feature->decode(recording, c);
	return decode_string(recording, c, (const char **)((char *)recording + feature->text));
}
