#include "stream/reader.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/figure.h"
#include "base/file.h"
#include "result/json.h"
#include "stream/header.h"
#include "stream/losses.h"
#include "stream/order.h"
#include "stream/shape.h"
#include "stream/spe/trace.h"
#include "stream/unpack.h"

#define TRACE_LIMIT (1U << 30)

struct reader {
	const char *path;
	struct window window;
	struct layout layout;
	uint64_t at; /* the offset of the next record */
	bool ended;
	struct recording recording;
	struct damage damage;
	struct losses losses;
	uint64_t skipped_trace; /* bytes */
	struct unpacker unpacker;
	struct sample_shape shape;
	struct order order;
	const struct record_sink *sink;
	const struct record_sink *spe_sink; /* or NULL */
	bool has_spe;
};

static int end_at_damage(struct reader *reader, const char *why)
{
	damage_note(&reader->damage, why, reader->at);
	reader->ended = true;
	return 0;
}

static struct span no_record(struct reader *reader, const char *why)
{
	end_at_damage(reader, why);
	return (struct span){ 0 };
}

/* The next record. It is empty at the end, with any damage noted. */
static inline __attribute__((always_inline)) struct span peek_record(struct reader *reader)
{
	const struct layout *layout = &reader->layout;
	struct window *window = &reader->window;
	struct perf_event_header header;

	if (reader->ended || reader->at >= layout->end)
		return (struct span){ 0 };

	const void *bytes = window_bytes(window, reader->at, sizeof(header));

	if (!bytes && layout->end == UINT64_MAX && reader->at == window->size)
		return (struct span){ 0 };
	if (!bytes)
		return no_record(reader, WINDOW_ENDS);
	memcpy(&header, bytes, sizeof(header));
	if (header.size < sizeof(header) || header.size > layout->end - reader->at)
		return no_record(reader, "a record has an impossible size");
	bytes = window_bytes(window, reader->at, header.size);
	return bytes ? (struct span){ bytes, header.size } : no_record(reader, WINDOW_ENDS);
}

static inline uint32_t type_of(struct span record)
{
	struct cursor c = cursor_over(record.bytes, record.size, 0);

	return cursor_u32(&c);
}

/* A cursor over what follows the header. */
static struct cursor body_of(const struct reader *reader, struct span encoded)
{
	struct cursor c = cursor_over(encoded.bytes, encoded.size, reader->at);

	cursor_take(&c, sizeof(struct perf_event_header));
	return c;
}

static int take_ordered(struct reader *reader, const struct record *record, struct tacho_error *err)
{
	losses_count(&reader->losses, record);
	return order_add(&reader->order, record, reader->sink, err);
}

static int give_trace(struct reader *reader, const struct record *record, struct tacho_error *err)
{
	struct cursor c = body_of(reader, record->encoded);

	if (!reader->spe_sink)
		return 0;
	if (record->type == FILE_RECORD_TRACE_INFO && cursor_u32(&c) == TRACE_KIND_SPE) {
		reader->has_spe = true;
		reader->sink = reader->spe_sink;
	}
	return reader->spe_sink->take(reader->spe_sink->context, record, err);
}

static int take_decoded(struct reader *reader, struct span encoded, struct tacho_error *err)
{
	struct cursor c = cursor_over(encoded.bytes, encoded.size, reader->at);
	uint32_t type = type_of(encoded);
	struct record record;

	if (type == FILE_RECORD_ROUND)
		return order_end_round(&reader->order, reader->sink, err);
	if (type >= FILE_RECORD_EVENT && type != FILE_RECORD_TRACE_INFO &&
	    type != FILE_RECORD_TIME_SCALE) {
		if (header_take_record(&reader->recording, type, &c) == -ENOMEM)
			return error_no_memory(err);
	} else if (record_decode(&reader->recording, &c, &record) == 0) {
		if (type >= FILE_RECORD_EVENT)
			return give_trace(reader, &record, err);
		return take_ordered(reader, &record, err);
	}
	return c.failure ? end_at_damage(reader, c.failure) : 0;
}

/* One that is complete in itself, and so may also be among compressed ones. */
static inline int take_plain(struct reader *reader, struct span encoded, struct tacho_error *err)
{
	uint32_t event;
	uint64_t time;

	if (type_of(encoded) != PERF_RECORD_SAMPLE ||
	    !shape_peek(&reader->shape, &reader->recording, encoded, &event, &time))
		return take_decoded(reader, encoded, err);
	reader->losses.samples++;
	return order_add_encoded(&reader->order, encoded, event, time, reader->sink, err);
}

static int take_compressed(struct reader *reader, struct span encoded, struct tacho_error *err)
{
	bool sized = type_of(encoded) == FILE_RECORD_ZSTD_ALIGNED;
	struct cursor c = body_of(reader, encoded), record;
	struct cursor packed = cursor_slice(&c, sized ? cursor_u64(&c) : cursor_left(&c));
	int found = 0, status = 0;

	while (status == 0 && !reader->ended && !packed.failure &&
	       (found = unpack_next(&reader->unpacker, &packed, &record)) > 0)
		status = take_plain(reader, (struct span){ record.data, record.size }, err);
	if (found == -ENOMEM)
		return error_no_memory(err);
	return packed.failure ? end_at_damage(reader, packed.failure) : status;
}

/* Two kinds of record are followed by a payload that their own size leaves out. */
static int take_with_payload(struct reader *reader, struct span encoded, uint64_t *size,
			     struct tacho_error *err)
{
	struct record record = { .type = type_of(encoded), .task = { -1, -1 } };
	bool is_trace = record.type == FILE_RECORD_TRACE;
	struct cursor c = body_of(reader, encoded);
	uint64_t payload = is_trace ? cursor_u64(&c) : cursor_u32(&c);

	if (is_trace) {
		cursor_take(&c,
			    2 * sizeof(uint64_t) + sizeof(uint32_t)); /* its place in its ring */
		record.task.tid = (int32_t)cursor_u32(&c);
		record.cpu = cursor_u32(&c);
	}
	if (c.failure || payload > reader->layout.end - reader->at - *size)
		return end_at_damage(reader, "a trace has an impossible size");

	bool wanted = !is_trace || reader->has_spe;

	if (wanted && payload > (is_trace ? TRACE_LIMIT : HEADER_PART_LIMIT))
		return end_at_damage(reader, is_trace ? "a piece of trace is larger than 1 GiB" :
							HEADER_PART_TOO_LARGE);

	uint64_t skipped = wanted ? 0 : *size + payload - 1;
	struct cursor all =
		window_view(&reader->window, reader->at + skipped, *size + payload - skipped);

	if (all.failure)
		return end_at_damage(reader, all.failure);
	*size += payload;
	if (!wanted) {
		reader->skipped_trace += payload;
		return 0;
	}
	record.encoded = (struct span){ all.data, all.size - payload };
	record.trace = (struct span){ all.data + record.encoded.size, payload };
	if (is_trace)
		return give_trace(reader, &record, err);
	return recording_set_feature(&reader->recording, FEATURE_TRACING_DATA, record.trace.bytes,
				     payload) < 0 ?
		       error_no_memory(err) :
		       0;
}

static inline int take_next(struct reader *reader, struct span encoded, struct tacho_error *err)
{
	uint32_t type = type_of(encoded);
	uint64_t size = encoded.size;
	int status;

	if (type == FILE_RECORD_ZSTD || type == FILE_RECORD_ZSTD_ALIGNED)
		status = take_compressed(reader, encoded, err);
	else if (type == FILE_RECORD_TRACE || type == FILE_RECORD_FORMATS)
		status = take_with_payload(reader, encoded, &size, err);
	else
		status = take_plain(reader, encoded, err);
	reader->at += size;
	return status;
}

/* A pipe has no header to speak of, and starts with records that describe it. */
static int read_description(struct reader *reader, struct tacho_error *err)
{
	struct span next;
	int status = 0;

	while (status == 0 && (next = peek_record(reader)).size &&
	       (type_of(next) == FILE_RECORD_EVENT || type_of(next) == FILE_RECORD_FEATURE))
		status = take_next(reader, next, err);
	if (status == 0 && reader->recording.events.len == 0)
		return error_set(err, EBADMSG, "it names no event before offset %" PRIu64,
				 reader->damage.why ? reader->damage.offset : reader->at);
	return status;
}

/* Names the file in a failure, and prefers the cause of a failed read to what came of it. */
static int explain(const struct reader *reader, int status, struct tacho_error *err)
{
	if (reader->window.failure)
		return error_system(err, -reader->window.failure, "cannot read %s", reader->path);
	if (status < 0)
		error_context(err, "cannot read %s", reader->path);
	return status;
}

int reader_open(const char *path, struct reader **opened, struct tacho_error *err)
{
	auto_release(reader_free) struct reader *reader = calloc(1, sizeof(*reader));

	if (!reader)
		return error_no_memory(err);
	reader->path = path;
	reader->order.recording = &reader->recording;

	int status = window_open(&reader->window, path);

	if (status < 0) {
		file_input_failed(path, status, err);
		if (status == -EISDIR)
			error_remedy(err, "if 'perf record --kcore' made it, name %s/data", path);
		return status;
	}
	status = header_read(&reader->window, &reader->recording, &reader->layout, &reader->damage,
			     err);
	reader->at = reader->layout.start;
	if (status == 0)
		status = read_description(reader, err);
	status = explain(reader, status, err);
	if (status == 0)
		*opened = take_pointer(reader);
	return status;
}

void reader_free(struct reader *reader)
{
	window_close(&reader->window);
	recording_free(&reader->recording);
	unpack_free(&reader->unpacker);
	order_free(&reader->order);
	free(reader);
}

struct recording *reader_recording(struct reader *reader)
{
	return &reader->recording;
}

void reader_pass_spe(struct reader *reader, const struct record_sink *sink)
{
	reader->spe_sink = sink;
}

int reader_run(struct reader *reader, const struct record_sink *sink, struct tacho_error *err)
{
	struct span next;
	int status = 0;

	reader->sink = sink;
	while (status == 0 && (next = peek_record(reader)).size)
		status = take_next(reader, next, err);
	if (status == 0 && !reader->ended && unpack_incomplete(&reader->unpacker))
		end_at_damage(reader, "the last compressed record is incomplete");
	if (status == 0)
		status = order_flush(&reader->order, reader->sink, err);
	order_free(&reader->order);
	return explain(reader, status, err);
}

static void describe_machine(const struct recording *recording, struct row *machine)
{
	row_set_text(machine, "arch", recording->architecture);
	row_set_text(machine, "cpu_name", recording->cpu_name);
	if (recording->cpus_online)
		row_set_count(machine, "cpus", recording->cpus_online);
	else
		row_set_null(machine, "cpus");
	row_set_text(machine, "kernel", recording->kernel_release);
}

static void copy_recorded_result(const char *json, struct result *result)
{
	static const char *const objects[] = { "machine", "run", "sampling" };
	auto_result struct result *stored = NULL;

	if (!json || result_parse_json(json, &stored, NULL) < 0)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(objects); i++) {
		const struct row *object = row_find_child(result_top(stored), objects[i]);

		if (object)
			row_copy(row_child(result_top(result), objects[i]), object);
	}

	const struct table *notes = result_find_table(stored, "notes");

	for (size_t i = 0; i < table_length(notes); i++)
		row_copy(table_add_row(result_table(result, "notes")), table_row(notes, i));
}

static void note_flaws(const struct reader *reader, struct result *result)
{
	if (reader->layout.unfinished)
		result_note(result,
			    "The recording is unfinished; its records were read as they are.",
			    "The recorder was killed, or its disk was full.",
			    "Record again to get the names of the events and the build ids.");
	if (reader->damage.why)
		result_note(result,
			    result_printf(result,
					  "The recording is damaged at offset %" PRIu64
					  "; only what comes before it is shown.",
					  reader->damage.offset),
			    result_printf(result, "There, %s.", reader->damage.why),
			    "Copy the file again, or record again.");
	if (reader->skipped_trace)
		result_note(result,
			    result_printf(result, "%s of hardware trace were skipped.",
					  figure_bytes((double)reader->skipped_trace).text),
			    "tacho decodes no trace but Arm's SPE.",
			    "'perf inject --itrace' turns the others into samples.");
}

void reader_describe(const struct reader *reader, struct result *result)
{
	const struct recording *recording = &reader->recording;
	struct row *row = row_child(result_top(result), "recording");

	describe_machine(recording, row_child(result_top(result), "machine"));
	row_set_text(row, "path", reader->path);
	row_set_count(row, "bytes", reader->window.seekable ? reader->window.size : reader->at);
	row_set_text(row, "host", recording->host);
	if (reader->damage.why)
		row_set_count(row, "damaged_at", reader->damage.offset);
	copy_recorded_result(recording->result_json, result);
	losses_describe(&reader->losses, (struct loss_context){ .recorded = true }, result);
	note_flaws(reader, result);
}

int reader_play(struct reader *reader, struct record_sink sink, struct result *result,
		struct tacho_error *err)
{
	auto_call(spe_trace_free) struct spe_trace trace = { &reader->recording, sink };
	struct record_sink decoder = spe_trace_sink(&trace);

	reader_pass_spe(reader, &decoder);

	int status = reader_run(reader, &sink, err) ?: spe_trace_flush(&trace, err);

	reader->losses.samples += trace.operations;
	if (result) {
		reader_describe(reader, result);
		spe_trace_describe(&trace, result);
	}
	return status;
}
