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
	     stack != STACK_NONE && !frame_own_place(stacks_top(stacks, stack), &place.code);)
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
