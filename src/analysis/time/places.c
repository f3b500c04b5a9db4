#include "analysis/time/places.h"

#include "capture/capture.h"
#include "capture/sampling/off_cpu.h"

static int take_sample(void *context, const struct sample *sample)
{
	struct wait_places *places = context;
	struct off_cpu_wait wait = off_cpu_decode(sample->record);
	const char *object = text_after(wait.text, "futex ");
	bool named = object && *object != '(' && !text_after(object, "0x");
	struct wait_sum sum = { wait.key, sample->stack,
				named ? intern_string(&places->names, object) : NULL };
	int64_t index = intern_bytes(&places->keys, &sum, sizeof(sum));

	if (index < 0 || ((size_t)index == places->sums.len && vec_push(&places->sums, sum) < 0))
		return -ENOMEM;
	places->sums.at[index].ns += sample->period;
	return 0;
}

void wait_places_start(struct wait_places *places, const struct recording *recording,
		       struct symbols *symbols)
{
	places->resolver = (struct resolver){
		.sink = { take_sample, places },
		.modules = { recording, symbols, .live = true },
		.with_callers = true,
	};
}

int wait_places_take(struct wait_places *places, const struct record *record,
		     struct tacho_error *err)
{
	const struct recording *recording = places->resolver.modules.recording;
	struct record_sink sink = resolver_sink(&places->resolver);

	if (record->kind == RECORD_SAMPLE &&
	    !text_equal(recording->events.at[record->event].name, CAPTURE_OFF_CPU))
		return 0;
	return sink.take(sink.context, record, err);
}

static bool is_system_library(const struct module *module)
{
	return !module || module->path[0] != '/' ||
	       (strstr(module->name, ".so") &&
		(text_after(module->path, "/usr/lib") || text_after(module->path, "/lib")));
}

/* Code that is linked into the program, but is the language's own. */
static bool is_runtime_function(const char *name)
{
	static const char *const prefixes[] = { "std::", "<std::", "core::", "__", "pthread_" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (text_after(name, prefixes[i]))
			return true;
	return false;
}

static bool take_if_own(const struct frame *frame, struct wait_place *place)
{
	if (is_system_library(frame->module))
		return false;

	struct function *function = frame_function(frame);
	const char *symbol = function ? function_name(frame->module->binary, function) : NULL;
	const struct source_frame *line = source_own_frame(frame_source(frame));
	bool has_line = line && line->file && line->line;

	if (has_line ? source_is_library(line->file) : !symbol || is_runtime_function(symbol))
		return false;
	place->symbol = has_line && line->function ? line->function : symbol;
	place->file = has_line ? line->file : NULL;
	place->line = has_line ? line->line : 0;
	return true;
}

struct wait_place wait_places_find(const struct wait_places *places, const struct wait *wait)
{
	const struct stacks *stacks = &places->resolver.stacks;
	const struct wait_sum *longest = NULL;
	uint32_t key = off_cpu_key(wait);

	vec_for_each(sum, &places->sums)
		if (sum->wait == key && (!longest || sum->ns > longest->ns))
			longest = sum;

	struct wait_place place = { longest ? longest->lock : NULL };

	for (uint32_t stack = longest ? longest->stack : STACK_NONE;
	     stack != STACK_NONE && !take_if_own(stacks_top(stacks, stack), &place);)
		stack = stacks->all.at[stack].caller;
	return place;
}

void wait_places_free(struct wait_places *places)
{
	resolver_free(&places->resolver);
	intern_free(&places->keys);
	vec_free(&places->sums);
	intern_free(&places->names);
}
