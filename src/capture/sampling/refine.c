#include "capture/sampling/refine.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/figure.h"
#include "capture/sampling/off_cpu.h"

#define WORD sizeof(uint64_t)
#define GOOD_STACKS_PERCENT 95
#define TELLING_STACKS 50

static bool unwinds(const struct sampled_event *event)
{
	return (event->used.attr.sample_type & PERF_SAMPLE_STACK_USER) &&
	       event->request.call_graph != CALL_GRAPH_DWARF &&
	       (event->request.call_graph != CALL_GRAPH_NONE || !event->request.stack_top);
}

static struct perf_event_attr given_attr(const struct sampled_event *event, bool any_group)
{
	struct perf_event_attr attr = event->used.attr;

	/* perf wants one format for all, and before version 6 refuses that of lost records. */
	attr.read_format = any_group ? SAMPLER_GROUP_FORMAT : 0;
	if (attr_reads_counts(&attr))
		attr.inherit = 0; /* or a reader would keep a total for each thread */
	if (!unwinds(event))
		return attr;
	attr.sample_type &= ~(uint64_t)PERF_SAMPLE_STACK_USER;
	attr.sample_stack_user = 0;
	attr.exclude_callchain_user = 0;
	if (!event->request.registers || event->role == EVENT_OFF_CPU) {
		attr.sample_type &= ~(uint64_t)PERF_SAMPLE_REGS_USER;
		attr.sample_regs_user = 0;
	}
	return attr;
}

int refiner_open(struct refiner *refiner, const struct sampler *sampler,
		 const struct recording *taken)
{
	struct recording *given = &refiner->given;
	bool any_group = false, any_unwinds = false;

	refiner->sampler = sampler;
	refiner->holes.filled_ns = clock_now_ns();
	refiner->taken = refiner->unwinder.recording = taken;
	vec_for_each(event, &sampler->events) {
		any_group |= attr_reads_counts(&event->used.attr);
		any_unwinds |= unwinds(event);
		refiner->unwinds_samples |= unwinds(event) && event->role == EVENT_SAMPLED;
	}
	given->architecture = taken->architecture;
	for (uint32_t i = 0; i < taken->events.len; i++) {
		struct perf_event_attr attr = given_attr(&sampler->events.at[i], any_group);

		if (recording_add_event(given, &attr, taken->events.at[i].name) < 0)
			return -ENOMEM;
		vec_for_each(id, &taken->events.at[i].ids)
			if (recording_add_id(given, i, *id) < 0)
				return -ENOMEM;
	}
	refiner->resolver.modules = (struct modules){
		.recording = taken,
		.symbols = any_unwinds ? symbols_new(&(struct symbols_options){ 0 }) : NULL,
		.live = true,
	};
	refiner->totals = calloc(max_of(taken->events.len, (size_t)1), sizeof(*refiner->totals));
	return refiner->totals && (!any_unwinds || refiner->resolver.modules.symbols) ? 0 : -ENOMEM;
}

static uint64_t first_id(const struct refiner *refiner, size_t event)
{
	return refiner->given.events.at[event].ids.at[0];
}

/* Each descriptor counts by itself, and an inherited one for each thread. */
static void add_up_counts(struct refiner *refiner, const struct record *record)
{
	struct cursor c = cursor_over(record->sample.counts.bytes, record->sample.counts.size, 0);
	bool inherited = refiner->taken->events.at[record->event].attr.inherit;
	uint64_t thread = inherited ? (uint32_t)record->task.tid : 0;
	struct encoder *out = &refiner->counts;

	out->bytes.len = 0;
	encode_u64(out, cursor_u64(&c));
	while (cursor_left(&c)) {
		uint64_t count = cursor_u64(&c), id = cursor_u64(&c);
		const struct map_entry *event = map_find(&refiner->taken->event_by_id, id);
		struct map_entry *last = map_put(&refiner->last_counts, id << 32 | thread);

		if (!event || !last) {
			out->failed = true;
			return;
		}
		/* A count that went back is that of a new thread with an old id. */
		refiner->totals[event->number] += count - (count < last->number ? 0 : last->number);
		last->number = count;
		encode_u64(out, refiner->totals[event->number]);
		encode_u64(out, first_id(refiner, event->number));
	}
}

static const struct maps *maps_of(const struct refiner *refiner, const struct record *record)
{
	static const struct maps none;

	return tasks_maps(&refiner->resolver.tasks, record->task.pid) ?: &none;
}

void refiner_foresee(struct refiner *refiner, const struct record *record)
{
	const struct record_sample *sample = &record->sample;
	size_t copied = sample_stack_copy(sample).size;

	if (copied && copied + 2 * WORD < sample->user_stack.size &&
	    unwinds(&refiner->sampler->events.at[record->event]))
		holes_suspect(&refiner->holes, record->task,
			      unwind_stack_pointer(&refiner->unwinder, record) + copied);
}

uint64_t refiner_patience_ns(const struct refiner *refiner)
{
	if (!refiner->unwinds_samples || refiner->sampler->traces)
		return UINT64_MAX;
	return holes_patience_ns(&refiner->holes);
}

static void extend_chain(struct refiner *refiner, const struct record *record)
{
	const struct span *kernel = &record->sample.call_chain;
	struct encoder *out = &refiner->chain;
	struct call_stack stack;

	unwind_sample(&refiner->unwinder, record, maps_of(refiner, record), &stack);
	if (refiner->sampler->events.at[record->event].role == EVENT_SAMPLED)
		refiner->ends[stack.end]++;
	if (stack.end == UNWIND_STACK_ENDS && !refiner->sampler->traces)
		holes_fill(&refiner->holes, record->task, stack.copy_end);
	out->bytes.len = 0;
	encode_u64(out, kernel->size / WORD - 1 + (stack.depth ? 1 + stack.depth : 0));
	encode_bytes(out, (const char *)kernel->bytes + WORD, kernel->size - WORD);
	if (stack.depth)
		encode_u64(out, PERF_CONTEXT_USER);
	encode_bytes(out, stack.at, stack.depth * WORD);
}

/* Gives how many @edits there are; they are in the order of the bytes. */
static size_t edit_sample(struct refiner *refiner, const struct record *record, struct edit *edits)
{
	const struct sampled_event *event = &refiner->sampler->events.at[record->event];
	const struct record_sample *sample = &record->sample;
	uint64_t kept = refiner->given.events.at[record->event].attr.sample_type;
	size_t count = 0;

	if (attr_reads_counts(&event->used.attr)) {
		add_up_counts(refiner, record);
		edits[count++] = (struct edit){ sample->counts, &refiner->counts };
	}
	if (!unwinds(event))
		return count;
	extend_chain(refiner, record);
	edits[count++] = (struct edit){ sample->call_chain, &refiner->chain };
	if (event->role == EVENT_OFF_CPU &&
	    off_cpu_name_lock(&refiner->locks, record, maps_of(refiner, record), &refiner->wait))
		edits[count++] = (struct edit){ sample->raw, &refiner->wait };
	if (!(kept & PERF_SAMPLE_REGS_USER))
		edits[count++] = (struct edit){ sample->user_registers };
	edits[count++] = (struct edit){ sample->user_stack };
	return count;
}

static int take_record(void *context, const struct record *record, struct tacho_error *err)
{
	struct refiner *refiner = context;
	struct encoder *out = &refiner->sample;
	bool is_sample = record->kind == RECORD_SAMPLE;
	bool followed = attr_reads_counts(&refiner->taken->events.at[record->event].attr) &&
			record->id && !map_find(&refiner->given.event_by_id, record->id);
	struct edit edits[5];
	size_t count = is_sample ? edit_sample(refiner, record, edits) : 0;

	if (!is_sample && refiner->resolver.modules.symbols) {
		struct record_sink maps = resolver_sink(&refiner->resolver);

		if (maps.take(maps.context, record, err) < 0)
			return -ENOMEM;
	}
	if (!count && !followed)
		return refiner->sink.take(refiner->sink.context, record, err);
	out->bytes.len = 0;
	encode_edited(out, record->encoded, edits, count);
	if (out->failed)
		return error_no_memory(err);
	/* The file's header is written, so it cannot take the ids of later threads' events. */
	if (followed)
		memcpy(out->bytes.at + (is_sample ? WORD : out->bytes.len - WORD),
		       &(uint64_t){ first_id(refiner, record->event) }, WORD);
	return encoder_deliver(out, &refiner->given, &refiner->sink, err);
}

struct record_sink refiner_sink(struct refiner *refiner)
{
	return (struct record_sink){ take_record, refiner };
}

static void note_broken_stacks(const struct refiner *refiner, double percent, struct result *result)
{
	const uint64_t *ends = refiner->ends;
	uint32_t size = refiner->sampler->events.at[0].used.attr.sample_stack_user;
	const char *summary =
		result_printf(result, "Only %s of the stacks reach their thread's entry.",
			      figure_percent(percent).text);

	if (ends[UNWIND_NO_RULES] > ends[UNWIND_STACK_ENDS] + ends[UNWIND_TOO_DEEP])
		result_note(result, summary,
			    "The others pass through code that has neither unwind tables nor frame "
			    "pointers, whose file is gone, or that was being loaded.",
			    "Build with -fasynchronous-unwind-tables, and have generated code keep "
			    "frame pointers (Java: -XX:+PreserveFramePointer).");
	else if (ends[UNWIND_TOO_DEEP] > ends[UNWIND_STACK_ENDS])
		result_note(result, summary,
			    result_printf(result, "The others have more than %s frames.",
					  figure_count(UNWIND_MAX_DEPTH).text),
			    NULL);
	else
		result_note(result, summary,
			    result_printf(result,
					  "The others are longer than the %s that a sample holds, "
					  "or go on in another stack.",
					  figure_bytes(size).text),
			    size < CAPTURE_STACK_LIMIT ?
				    "Copy more, with --call-graph unwind,65528." :
				    "Build with -fno-omit-frame-pointer, and use --call-graph fp.");
}

void refiner_describe(const struct refiner *refiner, struct result *result)
{
	uint64_t stacks = 0;

	for (size_t i = 0; i < UNWIND_ENDS; i++)
		stacks += refiner->ends[i];
	if (!stacks)
		return;

	double percent = 100.0 * (double)refiner->ends[UNWIND_WHOLE] / (double)stacks;

	row_set_real(row_child(result_top(result), "sampling"), "whole_stacks_percent", percent);
	if (percent < GOOD_STACKS_PERCENT && stacks >= TELLING_STACKS)
		note_broken_stacks(refiner, percent, result);
}

void refiner_free(struct refiner *refiner)
{
	struct symbols *symbols = refiner->resolver.modules.symbols;

	unwinder_free(&refiner->unwinder);
	data_names_free(&refiner->locks);
	resolver_free(&refiner->resolver);
	symbols_free(symbols);
	recording_free(&refiner->given);
	map_free(&refiner->last_counts);
	free(refiner->totals);
	encoder_free(&refiner->counts);
	encoder_free(&refiner->chain);
	encoder_free(&refiner->wait);
	encoder_free(&refiner->sample);
}
