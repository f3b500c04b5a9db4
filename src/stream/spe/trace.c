#include "stream/spe/trace.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/figure.h"

/* Each CPU hands its piece over when it likes, so operations wait a little for the others'. */
#define LAG_NS (50 * NS_PER_MS)

/* Operations without a time wait for the end, when all maps are known. */
#define NO_TIME UINT64_MAX

#define NO_CPU UINT32_MAX

struct spe_piece {
	uint64_t time; /* of @next */
	uint64_t number;
	struct spe_operation next;
	struct cursor rest;
	uint64_t cpu;
	int32_t tid;
	uint8_t bytes[];
};

static uint64_t time_of(const struct time_scale *scale, const struct spe_operation *operation)
{
	uint64_t ticks = operation->timestamp;

	if (!scale->multiplier || !(operation->fields & SPE_TIMESTAMP))
		return NO_TIME;
	if (scale->tick_mask)
		ticks = scale->first_tick + ((ticks - scale->first_tick) & scale->tick_mask);
	return scale->zero +
	       (uint64_t)((unsigned __int128)ticks * scale->multiplier >> scale->shift);
}

static bool advance(struct spe_trace *trace, struct spe_piece *piece)
{
	if (!spe_next_operation(&piece->rest, &piece->next, &trace->damaged))
		return false;
	piece->time = time_of(&trace->scale, &piece->next);
	return true;
}

static bool comes_before(const struct spe_piece *a, const struct spe_piece *b)
{
	return a->time != b->time ? a->time < b->time : a->number < b->number;
}

/* Moves the piece at @at to its place in the heap. */
static void settle(struct spe_trace *trace, size_t at)
{
	struct spe_piece **heap = trace->pieces.at, *piece = heap[at];

	for (; at && comes_before(piece, heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	for (size_t child; (child = 2 * at + 1) < trace->pieces.len; at = child) {
		child +=
			child + 1 < trace->pieces.len && comes_before(heap[child + 1], heap[child]);
		if (!comes_before(heap[child], piece))
			break;
		heap[at] = heap[child];
	}
	heap[at] = piece;
}

/* A context packet has the id from outside any container, so it counts only if it is known. */
static struct record_task find_owner(struct spe_trace *trace, const struct spe_piece *piece)
{
	bool has_context = piece->next.fields & SPE_CONTEXT;
	int32_t tid = has_context ? (int32_t)piece->next.context : piece->tid;
	struct record_task task;

	if (has_context && owners_of_thread(&trace->owners, tid, &task))
		return task;
	if (piece->time != NO_TIME && owners_on_cpu(&trace->owners, piece->cpu, piece->time, &task))
		return task;
	if (owners_of_thread(&trace->owners, tid, &task))
		return task;
	trace->ownerless += tid < 0;
	return (struct record_task){ tid, tid };
}

static int give_operation(struct spe_trace *trace, const struct spe_piece *piece,
			  struct record *record, struct tacho_error *err)
{
	const struct spe_operation *operation = &piece->next;

	record->misc = PERF_RECORD_MISC_EXACT_IP |
		       (operation->in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
	record->fields = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			 (piece->time != NO_TIME ? PERF_SAMPLE_TIME : 0) |
			 (piece->cpu != NO_CPU ? PERF_SAMPLE_CPU : 0);
	record->time = piece->time != NO_TIME ? piece->time : 0;
	record->cpu = piece->cpu;
	record->task = find_owner(trace, piece);
	record->sample.ip = operation->pc;
	record->sample.raw = (struct span){ operation, sizeof(*operation) };
	trace->operations++;
	return trace->sink.take(trace->sink.context, record, err);
}

static bool is_due(const struct spe_trace *trace, uint64_t time)
{
	return trace->pieces.len &&
	       (trace->pieces.at[0]->time <= time || trace->waiting_bytes > SPE_WAITING_LIMIT);
}

static int release_until(struct spe_trace *trace, uint64_t time, struct tacho_error *err)
{
	if (!is_due(trace, time))
		return 0;

	const struct perf_event_attr *attr = &trace->recording->events.at[trace->event].attr;
	struct record record = { RECORD_SAMPLE, FILE_RECORD_TRACE, .event = trace->event,
				 .sample.period = attr->freq	      ? 1 :
						  attr->sample_period ?:
									1 };
	int status = 0;

	while (status == 0 && is_due(trace, time)) {
		struct spe_piece *piece = trace->pieces.at[0];

		status = give_operation(trace, piece, &record, err);
		if (!advance(trace, piece)) {
			trace->waiting_bytes -= piece->rest.size;
			free(piece);
			trace->pieces.at[0] = trace->pieces.at[--trace->pieces.len];
		}
		if (trace->pieces.len)
			settle(trace, 0);
	}
	return status;
}

static int take_piece(struct spe_trace *trace, const struct record *record, struct tacho_error *err)
{
	size_t size = record->trace.size;
	auto_free struct spe_piece *piece = malloc(sizeof(*piece) + size);

	if (!piece || vec_reserve(&trace->pieces, trace->pieces.len + 1) < 0)
		return error_no_memory(err);
	*piece = (struct spe_piece){ .number = trace->pieces_seen++,
				     .rest = cursor_over(piece->bytes, size, 0),
				     .cpu = record->cpu,
				     .tid = record->task.tid };
	memcpy(piece->bytes, record->trace.bytes, size);
	if (!advance(trace, piece))
		return 0;
	trace->pieces.at[trace->pieces.len++] = take_pointer(piece);
	trace->waiting_bytes += size;
	settle(trace, trace->pieces.len - 1);
	return release_until(trace, 0, err);
}

static struct cursor body_of(const struct record *record)
{
	struct cursor c = cursor_over(record->encoded.bytes, record->encoded.size, 0);

	cursor_take(&c, sizeof(struct perf_event_header));
	return c;
}

static void take_info(struct spe_trace *trace, struct cursor c)
{
	trace->present = (uint32_t)cursor_u64(&c) == TRACE_KIND_SPE;
	/* The PMU's type follows; since Linux 6.13, after a version and a size. */
	uint64_t words[3] = { cursor_u64(&c) };

	words[1] = cursor_u64(&c);
	words[2] = cursor_u64(&c);

	uint64_t type = c.failure ? words[0] : words[2];

	vec_for_each(event, &trace->recording->events)
		if (event->attr.type == type)
			trace->event = (uint32_t)(event - trace->recording->events.at);
}

static void take_scale(struct time_scale *scale, struct cursor c)
{
	scale->shift = cursor_u64(&c) % 64;
	scale->multiplier = cursor_u64(&c);
	scale->zero = cursor_u64(&c);
	scale->first_tick = cursor_u64(&c);
	scale->tick_mask = cursor_u64(&c);
	cursor_take(&c, sizeof(uint8_t)); /* whether there is a zero */
	if (!cursor_u8(&c))
		scale->tick_mask = 0;
}

static void count_losses(struct spe_trace *trace, struct cursor c)
{
	cursor_take(&c, 2 * sizeof(uint64_t));

	uint64_t flags = cursor_u64(&c);

	trace->overflows += (flags & PERF_AUX_FLAG_TRUNCATED) != 0;
	trace->collisions += (flags & PERF_AUX_FLAG_COLLISION) != 0;
}

static int take_ordered(struct spe_trace *trace, const struct record *record,
			struct tacho_error *err)
{
	bool changes_meaning = record->kind == RECORD_MAP || record->kind == RECORD_NAME ||
			       record->kind == RECORD_FORK || record->kind == RECORD_EXIT;
	uint64_t lag = changes_meaning ? 0 : min_of(LAG_NS, record->time);
	int status = record->time == NO_TIME ? 0 : release_until(trace, record->time - lag, err);

	if (record->type == PERF_RECORD_AUX)
		count_losses(trace, body_of(record));
	if (status == 0 && owners_take(&trace->owners, record) < 0)
		return error_no_memory(err);
	return status;
}

static int take_record(void *context, const struct record *record, struct tacho_error *err)
{
	struct spe_trace *trace = context;
	int status = 0;

	if (record->type == FILE_RECORD_TRACE_INFO)
		take_info(trace, body_of(record));
	else if (record->type == FILE_RECORD_TIME_SCALE)
		take_scale(&trace->scale, body_of(record));
	else if (trace->present && record->type == FILE_RECORD_TRACE)
		status = take_piece(trace, record, err);
	else if (trace->present)
		status = take_ordered(trace, record, err);
	/* An exit would take away the maps of operations that have yet to come. */
	if (status < 0 || record->kind == RECORD_OTHER ||
	    (trace->present && record->kind == RECORD_EXIT))
		return status;
	return trace->sink.take(trace->sink.context, record, err);
}

struct record_sink spe_trace_sink(struct spe_trace *trace)
{
	return (struct record_sink){ take_record, trace };
}

int spe_trace_flush(struct spe_trace *trace, struct tacho_error *err)
{
	return release_until(trace, NO_TIME, err);
}

void spe_trace_describe(const struct spe_trace *trace, struct result *result)
{
	if (trace->overflows)
		result_note(result,
			    result_printf(result, "The SPE trace has %s gaps.",
					  figure_count((double)trace->overflows).text),
			    "Its buffer filled up faster than it was read.",
			    "Sample less often, with a larger -c.");
	if (trace->collisions)
		result_note(result, "SPE skipped some operations, which favours the quick ones.",
			    "One was due while it still followed the one before.",
			    "Sample less often, with a larger -c.");
	if (trace->damaged)
		result_note(result,
			    result_printf(result, "%s SPE operations are left out.",
					  figure_count((double)trace->damaged).text),
			    "Their packets were cut short, or are not defined.", NULL);
	if (trace->ownerless)
		result_note(
			result,
			result_printf(result, "%s SPE operations belong to no known thread.",
				      figure_count((double)trace->ownerless).text),
			"They have no context packet, and no switch record covers their time.",
			"Record with ts_enable=1 and --switch-events, or with 'tacho mem record'.");
}

void spe_trace_free(struct spe_trace *trace)
{
	vec_for_each(piece, &trace->pieces)
		free(*piece);
	vec_free(&trace->pieces);
	owners_free(&trace->owners);
}
