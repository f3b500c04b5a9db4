#include "render/script/line.h"

#include <inttypes.h>

#include "base/clock.h"

static bool shows(const struct script_line *line, enum script_field field)
{
	return line->fields & SCRIPT_BIT(field);
}

void script_print_name(FILE *out, const char *text, int width)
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

static void print_task(const struct script_line *line, bool with_stack)
{
	const struct thread *thread = line->sample->thread;

	if (shows(line, SCRIPT_COMM)) {
		script_print_name(line->out, thread->name, with_stack ? 0 : 16);
		fputc(' ', line->out);
	}
	if (shows(line, SCRIPT_PID) && shows(line, SCRIPT_TID))
		fprintf(line->out, "%5d/%-5d ", thread->pid, thread->tid);
	else if (shows(line, SCRIPT_PID) || shows(line, SCRIPT_TID))
		fprintf(line->out, "%5d ", shows(line, SCRIPT_PID) ? thread->pid : thread->tid);
	if (shows(line, SCRIPT_CPU))
		fprintf(line->out, "[%03" PRIu64 "] ", line->sample->record->cpu);
}

bool script_line_has_payload(const struct script_line *line)
{
	return line->attr->type == PERF_TYPE_TRACEPOINT && shows(line, SCRIPT_TRACE);
}

static void print_event(const struct script_line *line, const char *name)
{
	const struct record *record = line->sample->record;
	bool fine = line->script->options.nanoseconds;

	if (shows(line, SCRIPT_TIME))
		fprintf(line->out, "%5" PRIu64 ".%0*" PRIu64 ": ", record->time / NS_PER_S,
			fine ? 9 : 6, record->time % NS_PER_S / (fine ? 1 : NS_PER_US));
	if (shows(line, SCRIPT_PERIOD))
		fprintf(line->out, "%10" PRIu64 " ", line->sample->period);
	if (shows(line, SCRIPT_EVENT)) {
		script_print_name(line->out, name, 0);
		fputs(": ", line->out);
	}
	if (script_line_has_payload(line))
		fputc('\0', line->out);
	else if (shows(line, SCRIPT_TRACE) && line->trace)
		script_print_name(line->out, line->trace, 0);
	if (shows(line, SCRIPT_ADDR))
		fprintf(line->out, "%16" PRIx64, record->sample.address);
	if (shows(line, SCRIPT_WEIGHT))
		fprintf(line->out, "%16" PRIu64,
			record->sample.weight &
				(record->fields & PERF_SAMPLE_WEIGHT_STRUCT ? UINT32_MAX :
									      UINT64_MAX));
}

static void print_source(const struct script_line *line, const struct source_frame *source)
{
	if (!shows(line, SCRIPT_SRCLINE))
		return;
	fputs("\n  ", line->out);
	script_print_name(line->out, source ? text_basename(source->file) : "??", 0);
	fprintf(line->out, ":%u", source ? source->line : 0);
}

/* @after is 1 for a return address, which lies just past its frame's place. */
static void print_code(const struct script_line *line, const struct frame *frame, uint64_t after)
{
	struct function *function = shows(line, SCRIPT_SYM) ? frame_function(frame) : NULL;

	if (shows(line, SCRIPT_SYM)) {
		fputc(' ', line->out);
		script_print_name(line->out,
				  function ? function_name(frame->module->binary, function) :
					     MODULE_UNKNOWN,
				  0);
	}
	/* The name of stripped code ends in an offset, which readers would otherwise take off. */
	if (function && (shows(line, SCRIPT_SYMOFF) || !function->linkage))
		fprintf(line->out, "+0x%" PRIx64, frame->place + after - function->start);
	if (shows(line, SCRIPT_DSO)) {
		fputs(" (", line->out);
		script_print_name(line->out, frame->module ? frame->module->path : MODULE_UNKNOWN,
				  0);
		fputc(')', line->out);
	}
}

static void print_frame(const struct script_line *line, const struct frame *frame, uint64_t after)
{
	bool with_inlined = !line->script->options.no_inline && shows(line, SCRIPT_SYM);
	const struct source_frame *source =
		frame_own_source(frame, shows(line, SCRIPT_SRCLINE), with_inlined);

	for (; with_inlined && source && source->caller; source = source->caller) {
		fprintf(line->out, "\t%16" PRIx64 " ", frame->place + after);
		script_print_name(line->out, source->function ?: MODULE_UNKNOWN, 0);
		fputs(" (inlined)", line->out);
		print_source(line, source);
		fputc('\n', line->out);
	}
	fprintf(line->out, "\t%16" PRIx64, frame->place + after);
	print_code(line, frame, after);
	print_source(line, source);
	fputc('\n', line->out);
}

static void print_stack(const struct script_line *line)
{
	const struct stacks *stacks = &line->script->resolver->stacks;
	const struct chain *chain = line->sample->chain;
	size_t depth = min_of(chain->len, (size_t)(line->script->options.max_stack ?: SIZE_MAX));
	uint32_t stack = line->sample->stack;

	fputc('\n', line->out);
	for (size_t i = 0; i < depth; i++, stack = stacks->all.at[stack].caller)
		print_frame(line, stacks_top(stacks, stack), chain->at[i].returns);
}

static void print_branches(const struct script_line *line)
{
	struct cursor c = record_branches(line->sample->record, line->attr);

	while (cursor_left(&c)) {
		uint64_t from = cursor_u64(&c), to = cursor_u64(&c), flags = cursor_u64(&c);

		fprintf(line->out, " 0x%" PRIx64 "/0x%" PRIx64 "/%c/%c/%c/%u ", from, to,
			"-MPM"[flags & 3], flags & 4 ? 'X' : '-', flags & 8 ? 'A' : '-',
			(uint16_t)(flags >> 4));
	}
}

void script_line_print(const struct script_line *line, const char *event, const struct frame *top)
{
	bool with_stack = line->script->resolver->with_callers && shows(line, SCRIPT_IP) &&
			  resolver_has_callers(line->attr);

	print_task(line, with_stack);
	print_event(line, event);
	if (with_stack) {
		print_stack(line);
	} else if (shows(line, SCRIPT_IP)) {
		fprintf(line->out, " %16" PRIx64, line->sample->record->sample.ip);
		print_code(line, top, 0);
	}
	if (shows(line, SCRIPT_BRSTACK))
		print_branches(line);
	if (shows(line, SCRIPT_PHYS_ADDR))
		fprintf(line->out, "%16" PRIx64, line->sample->record->sample.physical_address);
	if (!with_stack)
		print_source(line, frame_own_source(top, shows(line, SCRIPT_SRCLINE), false));
	fputc('\n', line->out);
}
