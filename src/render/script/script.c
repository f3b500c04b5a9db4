#include "render/script/script.h"

#include <errno.h>
#include <stdio_ext.h>

#include "base/figure.h"
#include "render/script/line.h"
#include "stream/tracepoints.h"

#define HELD_LIMIT (1 << 20)
#define BINARY_PERCENT_FOR_NOTES 5

#define CODE_FIELDS                                                                                \
	(SCRIPT_BIT(SCRIPT_IP) | SCRIPT_BIT(SCRIPT_SYM) | SCRIPT_BIT(SCRIPT_SYMOFF) |              \
	 SCRIPT_BIT(SCRIPT_DSO))
#define USUAL_FIELDS                                                                               \
	(SCRIPT_BIT(SCRIPT_COMM) | SCRIPT_BIT(SCRIPT_TID) | SCRIPT_BIT(SCRIPT_CPU) |               \
	 SCRIPT_BIT(SCRIPT_TIME) | SCRIPT_BIT(SCRIPT_PERIOD) | SCRIPT_BIT(SCRIPT_EVENT) |          \
	 SCRIPT_BIT(SCRIPT_TRACE) | CODE_FIELDS)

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
		script_print_name(script->out, fields ?: "", 0);
	}
	return -ENOMEM;
}

static unsigned int fields_to_show(const struct script *script, const struct perf_event_attr *attr)
{
	const struct script_fields *asked = &script->options.fields;
	unsigned int usual = asked->replaced ? 0 : USUAL_FIELDS;
	bool with_stack = script->resolver->with_callers && resolver_has_callers(attr);

	if (attr->type == PERF_TYPE_TRACEPOINT)
		usual &= ~(SCRIPT_BIT(SCRIPT_PERIOD) | (with_stack ? 0 : CODE_FIELDS));
	return (usual | asked->added) & ~asked->removed;
}

int script_take(void *context, const struct sample *sample)
{
	struct script *script = context;
	const struct recorded_event *events = script->resolver->modules.recording->events.at;
	const struct perf_event_attr *attr = &events[sample->record->event].attr;
	const struct frame *top = stacks_top(&script->resolver->stacks, sample->stack);
	struct script_line line = { script,
				    script->out,
				    sample,
				    attr,
				    fields_to_show(script, attr) &
					    script_fields_present(sample->record->fields),
				    sample_wait(sample, events[sample->event].name) };

	if (!filter_passes_moment(script->filter, sample->record) ||
	    !filter_passes_event(script->filter, events[sample->event].name) ||
	    !filter_passes_thread(script->filter, sample->thread) ||
	    !filter_passes_frame(script->filter, top))
		return 0;

	struct map_entry *share =
		map_put(&script->shares, top->module ? (uintptr_t)top->module->binary : 0);

	if (!share || (script_line_has_payload(&line) && start_holding(script) < 0))
		return -ENOMEM;
	share->number++;
	script->samples++;
	line.out = script->held ?: script->out;
	script_line_print(&line, events[sample->event].name, top);

	bool full = script_line_has_payload(&line) &&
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
