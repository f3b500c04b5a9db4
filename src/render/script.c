#include "render/script.h"

#include <inttypes.h>
#include <stdio_ext.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/figure.h"
#include "base/nearest.h"
#include "stream/tracepoints.h"

#define HELD_LIMIT (1 << 20)
#define BINARY_PERCENT_FOR_NOTES 5

enum script_field {
	COMM,
	PID,
	TID,
	CPU,
	TIME,
	PERIOD,
	EVENT,
	TRACE,
	ADDR,
	WEIGHT,
	IP,
	SYM,
	SYMOFF,
	DSO,
	BRSTACK,
	PHYS_ADDR,
	SRCLINE,
};

#define BIT(field) (1U << (field))
#define CODE_FIELDS (BIT(IP) | BIT(SYM) | BIT(SYMOFF) | BIT(DSO))
#define USUAL_FIELDS                                                                               \
	(BIT(COMM) | BIT(TID) | BIT(CPU) | BIT(TIME) | BIT(PERIOD) | BIT(EVENT) | BIT(TRACE) |     \
	 CODE_FIELDS)

static const struct {
	const char *name;
	uint64_t needs; /* any of these PERF_SAMPLE_* */
} field_kinds[] = {
	[COMM] = { "comm" },
	[PID] = { "pid", PERF_SAMPLE_TID },
	[TID] = { "tid", PERF_SAMPLE_TID },
	[CPU] = { "cpu", PERF_SAMPLE_CPU },
	[TIME] = { "time", PERF_SAMPLE_TIME },
	[PERIOD] = { "period" },
	[EVENT] = { "event" },
	[TRACE] = { "trace" },
	[ADDR] = { "addr", PERF_SAMPLE_ADDR },
	[WEIGHT] = { "weight", PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT },
	[IP] = { "ip", PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN },
	[SYM] = { "sym" },
	[SYMOFF] = { "symoff" },
	[DSO] = { "dso" },
	[BRSTACK] = { "brstack", PERF_SAMPLE_BRANCH_STACK },
	[PHYS_ADDR] = { "phys_addr", PERF_SAMPLE_PHYS_ADDR },
	[SRCLINE] = { "srcline" },
};

static int find_field(const char *word, struct tacho_error *err)
{
	struct nearest nearest = { .typed = word };

	for (size_t field = 0; field < ARRAY_SIZE(field_kinds); field++) {
		if (strcasecmp(word, field_kinds[field].name) == 0)
			return (int)field;
		nearest_offer(&nearest, field_kinds[field].name);
	}
	error_describe(err, EINVAL, "unknown field '%s'", word);
	nearest_remedy(&nearest, "", "'tacho script --help' lists the fields", err);
	return -EINVAL;
}

int script_fields_parse(struct script_fields *fields, const char *text, struct tacho_error *err)
{
	auto_free char *copy = strdup(text);
	char *rest = copy;

	if (!copy)
		return error_no_memory(err);
	for (const char *word; (word = strtok_r(rest, ", ", &rest));) {
		bool change = *word == '+' || *word == '-';
		int field = find_field(word + change, err);

		if (field < 0)
			return field;
		*(*word == '-' ? &fields->removed : &fields->added) |= BIT(field);
		fields->replaced |= !change;
	}
	return fields->added || fields->removed ? 0 : error_set(err, EINVAL, "no field is given");
}

static unsigned int fields_present(uint64_t sample_type)
{
	unsigned int present = 0;

	for (size_t field = 0; field < ARRAY_SIZE(field_kinds); field++)
		if (!field_kinds[field].needs || field_kinds[field].needs & sample_type)
			present |= BIT(field);
	return present;
}

const char *script_missing_field(const struct script_fields *fields,
				 const struct recording *recording)
{
	unsigned int missing = fields->added;

	vec_for_each(event, &recording->events)
		missing &= ~fields_present(event->attr.sample_type);
	return missing ? field_kinds[__builtin_ctz(missing)].name : NULL;
}

/* One sample being written. */
struct line {
	const struct script *script;
	FILE *out;
	const struct sample *sample;
	const struct perf_event_attr *attr;
	unsigned int fields;
	const char *trace; /* a tracepoint's fields, or what was waited on */
};

static bool shows(const struct line *line, enum script_field field)
{
	return line->fields & BIT(field);
}

/* A name must not be able to start a line, or to control a terminal. */
static void print_name(FILE *out, const char *text, int width)
{
	size_t plain = 0;

	for (size_t length = width ? strlen(text) : 0; length < (size_t)width; length++)
		fputc(' ', out);
	while (*text) {
		for (plain = 0; text[plain] >= ' ' && text[plain] <= '~';)
			plain++;
		fwrite(text, 1, plain, out);
		text += plain;

		const char *start = text;

		if (*text && text_is_printable(text_next_character(&text)))
			fwrite(start, 1, (size_t)(text - start), out);
		else if (*start)
			fputc('?', out);
	}
}

static void print_task(const struct line *line, bool with_stack)
{
	const struct thread *thread = line->sample->thread;

	if (shows(line, COMM)) {
		print_name(line->out, thread->name, with_stack ? 0 : 16);
		fputc(' ', line->out);
	}
	if (shows(line, PID) && shows(line, TID))
		fprintf(line->out, "%5d/%-5d ", thread->pid, thread->tid);
	else if (shows(line, PID) || shows(line, TID))
		fprintf(line->out, "%5d ", shows(line, PID) ? thread->pid : thread->tid);
	if (shows(line, CPU))
		fprintf(line->out, "[%03" PRIu64 "] ", line->sample->record->cpu);
}

static bool has_tracepoint_fields(const struct line *line)
{
	return line->attr->type == PERF_TYPE_TRACEPOINT && shows(line, TRACE);
}

static void print_event(const struct line *line, const char *name)
{
	const struct record *record = line->sample->record;
	bool fine = line->script->options.nanoseconds;

	if (shows(line, TIME))
		fprintf(line->out, "%5" PRIu64 ".%0*" PRIu64 ": ", record->time / NS_PER_S,
			fine ? 9 : 6, record->time % NS_PER_S / (fine ? 1 : NS_PER_US));
	if (shows(line, PERIOD))
		fprintf(line->out, "%10" PRIu64 " ", line->sample->period);
	if (shows(line, EVENT)) {
		print_name(line->out, name, 0);
		fputs(": ", line->out);
	}
	if (has_tracepoint_fields(line))
		fputc('\0', line->out);
	else if (shows(line, TRACE) && line->trace)
		print_name(line->out, line->trace, 0);
	if (shows(line, ADDR))
		fprintf(line->out, "%16" PRIx64, record->sample.address);
	if (shows(line, WEIGHT))
		fprintf(line->out, "%16" PRIu64,
			record->sample.weight &
				(record->fields & PERF_SAMPLE_WEIGHT_STRUCT ? UINT32_MAX :
									      UINT64_MAX));
}

static void print_source(const struct line *line, const struct source_frame *source)
{
	if (!shows(line, SRCLINE))
		return;
	fputs("\n  ", line->out);
	print_name(line->out, source ? text_basename(source->file) : "??", 0);
	fprintf(line->out, ":%u", source ? source->line : 0);
}

/* @after is 1 for a return address, which lies just past its frame's place. */
static void print_code(const struct line *line, const struct frame *frame, uint64_t after)
{
	struct function *function = shows(line, SYM) ? frame_function(frame) : NULL;

	if (shows(line, SYM)) {
		fputc(' ', line->out);
		print_name(line->out,
			   function ? function_name(frame->module->binary, function) :
				      MODULE_UNKNOWN,
			   0);
	}
	/* The name of stripped code ends in an offset, which readers would otherwise take off. */
	if (function && (shows(line, SYMOFF) || !function->linkage))
		fprintf(line->out, "+0x%" PRIx64, frame->place + after - function->start);
	if (shows(line, DSO)) {
		fputs(" (", line->out);
		print_name(line->out, frame->module ? frame->module->path : MODULE_UNKNOWN, 0);
		fputc(')', line->out);
	}
}

static void print_frame(const struct line *line, const struct frame *frame, uint64_t after)
{
	bool with_inlined = !line->script->options.no_inline && shows(line, SYM);
	const struct source_frame *source =
		frame_own_source(frame, shows(line, SRCLINE), with_inlined);

	for (; with_inlined && source && source->caller; source = source->caller) {
		fprintf(line->out, "\t%16" PRIx64 " ", frame->place + after);
		print_name(line->out, source->function ?: MODULE_UNKNOWN, 0);
		fputs(" (inlined)", line->out);
		print_source(line, source);
		fputc('\n', line->out);
	}
	fprintf(line->out, "\t%16" PRIx64, frame->place + after);
	print_code(line, frame, after);
	print_source(line, source);
	fputc('\n', line->out);
}

static void print_stack(const struct line *line)
{
	const struct stacks *stacks = &line->script->resolver->stacks;
	const struct chain *chain = line->sample->chain;
	size_t depth = min_of(chain->len, (size_t)(line->script->options.max_stack ?: SIZE_MAX));
	uint32_t stack = line->sample->stack;

	fputc('\n', line->out);
	for (size_t i = 0; i < depth; i++, stack = stacks->all.at[stack].caller)
		print_frame(line, stacks_top(stacks, stack), chain->at[i].returns);
}

static void print_branches(const struct line *line)
{
	struct cursor c = record_branches(line->sample->record, line->attr);

	while (cursor_left(&c)) {
		uint64_t from = cursor_u64(&c), to = cursor_u64(&c), flags = cursor_u64(&c);

		fprintf(line->out, " 0x%" PRIx64 "/0x%" PRIx64 "/%c/%c/%c/%u ", from, to,
			"-MPM"[flags & 3], flags & 4 ? 'X' : '-', flags & 8 ? 'A' : '-',
			(uint16_t)(flags >> 4));
	}
}

static void print_sample(const struct line *line, const char *event, const struct frame *top)
{
	bool with_stack = line->script->resolver->with_callers && shows(line, IP) &&
			  resolver_has_callers(line->attr);

	print_task(line, with_stack);
	print_event(line, event);
	if (with_stack) {
		print_stack(line);
	} else if (shows(line, IP)) {
		fprintf(line->out, " %16" PRIx64, line->sample->record->sample.ip);
		print_code(line, top, 0);
	}
	if (shows(line, BRSTACK))
		print_branches(line);
	if (shows(line, PHYS_ADDR))
		fprintf(line->out, "%16" PRIx64, line->sample->record->sample.physical_address);
	if (!with_stack)
		print_source(line, frame_own_source(top, shows(line, SRCLINE), false));
	fputc('\n', line->out);
}

static const char *name_kernel_function(void *context, uint64_t *address)
{
	struct binary *kernel = symbols_kernel(context, NULL);
	struct function *function = kernel ? binary_function(kernel, *address) : NULL;

	if (!function)
		return NULL;
	*address = function->start;
	return function_name(kernel, function);
}

static int start_holding(struct script *script)
{
	const struct modules *modules = &script->resolver->modules;

	if (!script->trace_fields)
		script->trace_fields = trace_fields_new(
			modules->recording,
			(struct kernel_namer){ name_kernel_function, modules->symbols });
	if (script->trace_fields && !script->held &&
	    (script->held = open_memstream(&script->held_text, &script->held_size)))
		__fsetlocking(script->held, FSETLOCKING_BYCALLER);
	return script->held ? 0 : -ENOMEM;
}

int script_flush(struct script *script)
{
	if (!script->held)
		return 0;

	bool whole = !ferror(script->held);

	whole &= fclose(take_pointer(script->held)) == 0;

	auto_free char *text = take_pointer(script->held_text);
	const char *part = text;

	trace_fields_print(script->trace_fields);
	for (size_t i = 0; whole; i++) {
		fputs(part, script->out);
		part += strlen(part) + 1;
		if (part > text + script->held_size)
			return 0;

		const char *fields = trace_fields_text(script->trace_fields, i);

		script->undecoded += !fields;
		print_name(script->out, fields ?: "", 0);
	}
	return -ENOMEM;
}

static unsigned int fields_to_show(const struct script *script, const struct perf_event_attr *attr)
{
	const struct script_fields *asked = &script->options.fields;
	unsigned int usual = asked->replaced ? 0 : USUAL_FIELDS;
	bool with_stack = script->resolver->with_callers && resolver_has_callers(attr);

	if (attr->type == PERF_TYPE_TRACEPOINT)
		usual &= ~(BIT(PERIOD) | (with_stack ? 0 : CODE_FIELDS));
	return (usual | asked->added) & ~asked->removed;
}

int script_take(void *context, const struct sample *sample)
{
	struct script *script = context;
	const struct recorded_event *events = script->resolver->modules.recording->events.at;
	const struct perf_event_attr *attr = &events[sample->record->event].attr;
	const struct frame *top = stacks_top(&script->resolver->stacks, sample->stack);
	struct line line = { script,
			     script->out,
			     sample,
			     attr,
			     fields_to_show(script, attr) & fields_present(sample->record->fields),
			     sample_wait(sample, events[sample->event].name) };

	if (!filter_passes_moment(script->filter, sample->record) ||
	    !filter_passes_event(script->filter, events[sample->event].name) ||
	    !filter_passes_thread(script->filter, sample->thread) ||
	    !filter_passes_frame(script->filter, top))
		return 0;

	struct map_entry *share =
		map_put(&script->shares, top->module ? (uintptr_t)top->module->binary : 0);

	if (!share || (has_tracepoint_fields(&line) && start_holding(script) < 0))
		return -ENOMEM;
	share->number++;
	script->samples++;
	line.out = script->held ?: script->out;
	print_sample(&line, events[sample->event].name, top);

	bool full = has_tracepoint_fields(&line) &&
		    trace_fields_add(script->trace_fields, sample->record);

	if ((full || (script->held && ftell(script->held) > HELD_LIMIT)) &&
	    script_flush(script) < 0)
		return -ENOMEM;
	return ferror(script->out) ? -EIO : 0;
}

void script_add_notes(const struct script *script, struct result *result)
{
	map_for_each(share, &script->shares)
		if (share->key && share->number * 100 >= script->samples * BINARY_PERCENT_FOR_NOTES)
			binary_add_notes((const struct binary *)(uintptr_t)share->key, result);
	if (script->undecoded)
		result_note(result,
			    result_printf(result,
					  "The fields of %s tracepoint samples are not shown.",
					  figure_count((double)script->undecoded).text),
			    "The recording lacks their fields or their format, or is damaged.",
			    "Record again with 'tacho record -e SYSTEM:NAME'.");
}

void script_free(struct script *script)
{
	if (script->held)
		fclose(script->held);
	free(script->held_text);
	map_free(&script->shares);
	trace_fields_free(script->trace_fields);
}
