/*
 * The format of pprof: a gzipped protocol buffer, as its profile.proto defines. Each event has two
 * values, its samples and its period. Every location is named, so pprof needs no binary.
 */
#include <zlib.h>

#include "base/clock.h"
#include "base/intern.h"
#include "base/text.h"
#include "render/export/stacks.h"
#include "stream/encode.h"

/* Each sample has a value for every event, so the size grows with the square of their number. */
#define EVENTS_LIMIT 64

#define GZIP_WINDOW (15 + 16)
#define PENDING_SIZE (64 << 10)

enum wire_type {
	WIRE_NUMBER = 0,
	WIRE_BYTES = 2
};

/* The numbers of the fields of each message. */
enum {
	PROFILE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_DURATION = 10,
	PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD,
	PROFILE_DEFAULT_TYPE = 14
};
enum {
	TYPE_NAME = 1,
	TYPE_UNIT
};
enum {
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES,
	SAMPLE_LABEL
};
enum {
	LABEL_KEY = 1,
	LABEL_TEXT
};
enum {
	MAPPING_ID = 1,
	MAPPING_FILE = 5,
	MAPPING_HAS_FUNCTIONS = 7
};
enum {
	LOCATION_ID = 1,
	LOCATION_MAPPING,
	LOCATION_LINE = 4
};
enum {
	LINE_FUNCTION = 1,
	LINE_NUMBER
};
enum {
	FUNCTION_ID = 1,
	FUNCTION_NAME,
	FUNCTION_FILE = 4
};

struct pprof {
	FILE *out;
	z_stream gzip;
	struct encoder pending; /* fields of the profile */
	struct encoder message; /* one of those, being put together */
	struct encoder inner;	/* and one inside that */
	struct intern strings, mappings, functions;
	uint64_t locations;
	size_t events;
};

static void pprof_free(struct pprof *pprof)
{
	deflateEnd(&pprof->gzip);
	encoder_free(&pprof->pending);
	encoder_free(&pprof->message);
	encoder_free(&pprof->inner);
	intern_free(&pprof->strings);
	intern_free(&pprof->mappings);
	intern_free(&pprof->functions);
}

static void put_varint(struct encoder *to, uint64_t number)
{
	uint8_t bytes[10];
	size_t size = 0;

	for (; number >= 0x80; number >>= 7)
		bytes[size++] = (uint8_t)(number | 0x80);
	bytes[size++] = (uint8_t)number;
	encode_bytes(to, bytes, size);
}

static void put_number(struct encoder *to, unsigned int field, uint64_t number)
{
	put_varint(to, field << 3 | WIRE_NUMBER);
	put_varint(to, number);
}

static void put_if_known(struct encoder *to, unsigned int field, double number)
{
	if (number >= 1 && number < 0x1p63)
		put_number(to, field, (uint64_t)number);
}

/* Moves all of @part into a field of @to. */
static void put_part(struct encoder *to, unsigned int field, struct encoder *part)
{
	put_varint(to, field << 3 | WIRE_BYTES);
	put_varint(to, part->bytes.len);
	encode_bytes(to, part->bytes.at, part->bytes.len);
	to->failed |= part->failed;
	part->bytes.len = 0;
}

static void flush(struct pprof *pprof, int how)
{
	uint8_t packed[16 << 10];

	pprof->gzip.next_in = pprof->pending.bytes.at;
	pprof->gzip.avail_in = (uInt)pprof->pending.bytes.len;
	do {
		pprof->gzip.next_out = packed;
		pprof->gzip.avail_out = sizeof(packed);
		deflate(&pprof->gzip, how);
		fwrite(packed, 1, sizeof(packed) - pprof->gzip.avail_out, pprof->out);
	} while (pprof->gzip.avail_out == 0);
	pprof->pending.bytes.len = 0;
}

static void end_message(struct pprof *pprof, unsigned int field)
{
	put_part(&pprof->pending, field, &pprof->message);
	if (pprof->pending.bytes.len >= PENDING_SIZE)
		flush(pprof, Z_NO_FLUSH);
}

static uint64_t number_of(struct pprof *pprof, struct intern *table, const void *bytes, size_t size)
{
	int64_t id = intern_bytes(table, bytes, size);

	pprof->pending.failed |= id < 0;
	return id < 0 ? 0 : (uint64_t)id;
}

static uint64_t string_of(struct pprof *pprof, const char *text)
{
	return number_of(pprof, &pprof->strings, text ?: "", text ? strlen(text) : 0);
}

/* A protocol buffer's strings must be UTF-8. */
static void put_strings(struct pprof *pprof)
{
	vec_for_each(string, &pprof->strings.items) {
		for (const char *text = string->bytes; *text;) {
			const char *start = text;

			if (text_next_character(&text) == TEXT_NOT_UTF8)
				encode_bytes(&pprof->message, "?", 1);
			else
				encode_bytes(&pprof->message, start, (size_t)(text - start));
		}
		end_message(pprof, PROFILE_STRING);
	}
}

static void put_type(struct pprof *pprof, unsigned int field, const char *name, const char *unit)
{
	put_number(&pprof->message, TYPE_NAME, string_of(pprof, name));
	put_number(&pprof->message, TYPE_UNIT, string_of(pprof, unit));
	end_message(pprof, field);
}

static void put_types(struct pprof *pprof, const struct result *result, const struct row *tree,
		      size_t index)
{
	const char *event = row_text(tree, "event") ?: "", *side = row_text(tree, "side");
	const char *unit = row_text(
		table_find_row(result_find_table(result, "events"), "event", event), "unit");
	char period[256], samples[sizeof(period) + sizeof("_samples")] = "samples";

	snprintf(period, sizeof(period), "%s%s%s", event, side ? "_" : "", side ?: "");
	if (pprof->events > 1)
		snprintf(samples, sizeof(samples), "%s_samples", period);
	unit = unit && text_equal(unit, "ns") ? "nanoseconds" : "count";
	put_type(pprof, PROFILE_TYPE, samples, "count");
	put_type(pprof, PROFILE_TYPE, period, unit);
	if (index > 0)
		return;

	double mean_period = row_number(tree, "period") / row_number(tree, "samples");
	double seconds = row_number(row_find_child(result_top(result), "run"), "elapsed_seconds");

	put_number(&pprof->pending, PROFILE_DEFAULT_TYPE, string_of(pprof, period));
	put_type(pprof, PROFILE_PERIOD_TYPE, period, unit);
	put_if_known(&pprof->pending, PROFILE_PERIOD, mean_period);
	put_if_known(&pprof->pending, PROFILE_DURATION, seconds * (double)NS_PER_S);
}

static uint64_t put_mapping(struct pprof *pprof, const char *dso)
{
	uint64_t file = string_of(pprof, dso), known = pprof->mappings.items.len;
	uint64_t id = number_of(pprof, &pprof->mappings, &file, sizeof(file)) + 1;

	if (id > known) {
		put_number(&pprof->message, MAPPING_ID, id);
		put_number(&pprof->message, MAPPING_FILE, file);
		put_number(&pprof->message, MAPPING_HAS_FUNCTIONS, true);
		end_message(pprof, PROFILE_MAPPING);
	}
	return id;
}

static uint64_t put_function(struct pprof *pprof, const struct row *frame)
{
	uint64_t key[] = { string_of(pprof, call_frame_name(frame)),
			   string_of(pprof, row_text(frame, "file")) };
	uint64_t known = pprof->functions.items.len;
	uint64_t id = number_of(pprof, &pprof->functions, key, sizeof(key)) + 1;

	if (id > known) {
		put_number(&pprof->message, FUNCTION_ID, id);
		put_number(&pprof->message, FUNCTION_NAME, key[0]);
		put_number(&pprof->message, FUNCTION_FILE, key[1]);
		end_message(pprof, PROFILE_FUNCTION);
	}
	return id;
}

static void put_location(struct pprof *pprof, const struct row *frame, uint64_t id)
{
	uint64_t mapping = row_text(frame, "dso") ? put_mapping(pprof, row_text(frame, "dso")) : 0;
	uint64_t function = put_function(pprof, frame);

	put_number(&pprof->message, LOCATION_ID, id);
	put_number(&pprof->message, LOCATION_MAPPING, mapping);
	put_number(&pprof->inner, LINE_FUNCTION, function);
	put_if_known(&pprof->inner, LINE_NUMBER, row_number(frame, "line"));
	put_part(&pprof->message, LOCATION_LINE, &pprof->inner);
	end_message(pprof, PROFILE_LOCATION);
}

/* The outermost frame is the command, which becomes a label. */
static void put_sample(struct pprof *pprof, const struct call_tree *tree,
		       const struct tree_node *node, size_t event)
{
	struct weight weight = node->self;

	for (; node->depth > 1; node = &tree->tree.nodes.at[node->parent])
		put_varint(&pprof->inner, pprof->locations + node->label + 1);
	put_part(&pprof->message, SAMPLE_LOCATIONS, &pprof->inner);
	for (size_t i = 0; i < pprof->events; i++) {
		put_varint(&pprof->inner, i == event ? weight.samples : 0);
		put_varint(&pprof->inner, i == event ? weight.period : 0);
	}
	put_part(&pprof->message, SAMPLE_VALUES, &pprof->inner);
	put_number(&pprof->inner, LABEL_KEY, string_of(pprof, "comm"));
	put_number(&pprof->inner, LABEL_TEXT,
		   string_of(pprof, call_frame_name(table_row(tree->frames, node->label))));
	put_part(&pprof->message, SAMPLE_LABEL, &pprof->inner);
	end_message(pprof, PROFILE_SAMPLE);
}

/* pprof takes the first mapping for the program. */
static void put_program(struct pprof *pprof, const struct table *frames)
{
	for (size_t i = 0; !pprof->mappings.items.len && i < table_length(frames); i++) {
		const char *dso = row_text(table_row(frames, i), "dso");

		if (dso && dso[0] != '[' && !strstr(dso, ".so"))
			put_mapping(pprof, dso);
	}
}

static void put_tree(struct pprof *pprof, const struct call_tree *tree, size_t event)
{
	put_program(pprof, tree->frames);
	for (size_t i = 0; i < table_length(tree->frames); i++)
		if (!row_text(table_row(tree->frames, i), "comm"))
			put_location(pprof, table_row(tree->frames, i), pprof->locations + i + 1);
	vec_for_each(node, &tree->tree.nodes)
		if (node->self.samples)
			put_sample(pprof, tree, node, event);
	pprof->locations += table_length(tree->frames);
}

static int render_pprof(const struct result *result, const struct render_options *options,
			FILE *out, struct tacho_error *err)
{
	const struct table *trees = stacks_of_result(result, "pprof", err);
	auto_call(pprof_free) struct pprof pprof = { .out = out, .events = table_length(trees) };

	if (!trees)
		return -ENOTSUP;
	if (isatty(fileno(out)))
		return error_set(err, EINVAL, "pprof's format is not text: name a file with -o");
	if (pprof.events > EVENTS_LIMIT)
		return error_set(err, E2BIG, "pprof gets at most %d events: choose some with -e",
				 EVENTS_LIMIT);
	if (deflateInit2(&pprof.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, 8, 0) != Z_OK)
		return error_no_memory(err);
	string_of(&pprof, "");
	if (!pprof.events)
		put_type(&pprof, PROFILE_TYPE, "samples", "count");
	for (size_t i = 0; i < pprof.events; i++) {
		auto_call_tree struct call_tree tree = { 0 };
		int status = call_tree_load(&tree, table_row(trees, i), err);

		if (status < 0)
			return status;
		put_types(&pprof, result, tree.row, i);
		put_tree(&pprof, &tree, i);
	}
	put_strings(&pprof);
	flush(&pprof, Z_FINISH);
	return pprof.pending.failed ? error_no_memory(err) : 0;
}

const struct format format_pprof = { "pprof", render_pprof };
