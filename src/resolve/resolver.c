#include "resolve/resolver.h"

#include "base/error.h"
#include "base/figure.h"
#include "base/text.h"

const char *sample_wait(const struct sample *sample, const char *event)
{
	struct span raw = sample->record->sample.raw;
	struct cursor c = cursor_over(raw.bytes, raw.size, 0);

	if (!raw.size || !text_equal(event, RECORDED_OFF_CPU))
		return NULL;
	cursor_take(&c, sizeof(uint32_t));

	const char *text = cursor_string(&c);

	return *text ? text : NULL;
}

bool resolver_has_callers(const struct perf_event_attr *attr)
{
	return attr->sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER) ||
	       (attr->sample_type & PERF_SAMPLE_BRANCH_STACK &&
		attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

/* For a sample that holds a copy of the user's stack in place of the callers. */
static int add_unwound(struct resolver *resolver, const struct sample *sample)
{
	struct chain *chain = &resolver->chain;
	struct call_stack stack;

	resolver->unwinder.recording = resolver->modules.recording;
	unwind_sample(&resolver->unwinder, sample->record, sample->thread->maps, &stack);
	if (vec_reserve(chain, chain->len + stack.depth) < 0)
		return -ENOMEM;
	for (size_t i = chain->at[chain->len - 1].domain == DOMAIN_USER; i < stack.depth; i++)
		chain->at[chain->len++] = (struct link){ stack.at[i], DOMAIN_USER, i > 0 };
	return 0;
}

static int find_chain(struct resolver *resolver, const struct sample *sample,
		      const struct perf_event_attr *attr)
{
	const struct record *record = sample->record;
	struct chain *chain = &resolver->chain;

	if (!resolver->with_callers) {
		if (!chain->cap && vec_reserve(chain, 1) < 0)
			return -ENOMEM;
		chain->at[0] = chain_start(record);
		chain->len = 1;
		return 0;
	}
	if (chain_read(chain, record, attr) < 0)
		return -ENOMEM;

	const struct link *last = &chain->at[chain->len - 1];

	if (!record->sample.user_stack.size || (last->domain == DOMAIN_USER && last->returns))
		return 0;
	return add_unwound(resolver, sample);
}

/* Each counter's period is how far it has come since its last sample. */
static int give_members(struct resolver *resolver, struct sample *sample,
			const struct perf_event_attr *attr)
{
	const struct recording *recording = resolver->modules.recording;
	/* The copies that threads inherit share an id, and each counts for itself. */
	uint64_t copy = attr->inherit ? hash_u64((uint32_t)sample->thread->tid) : 0;
	struct record_count count;
	int status = 0;

	for (size_t i = 0; status == 0 && record_count_at(sample->record, attr, i, &count); i++) {
		const struct map_entry *event = map_find(&recording->event_by_id, count.id);
		struct map_entry *last = map_put(&resolver->counts, count.id ^ copy);

		if (!last)
			return -ENOMEM;
		sample->period = count.value - (count.value < last->number ? 0 : last->number);
		last->number = count.value;
		if (event && sample->period) {
			sample->event = (uint32_t)event->number;
			status = resolver->sink.take(resolver->sink.context, sample);
		}
	}
	return status;
}

static int take_sample(struct resolver *resolver, const struct record *record)
{
	const struct perf_event_attr *attr =
		&resolver->modules.recording->events.at[record->event].attr;
	struct sample sample = {
		.record = record,
		.event = record->event,
		.period = record->sample.period,
		.thread = tasks_thread(&resolver->tasks, record->task),
		.chain = &resolver->chain,
	};

	if (!sample.thread || find_chain(resolver, &sample, attr) < 0)
		return -ENOMEM;

	int64_t stack = stacks_intern(&resolver->stacks, &resolver->tasks,
				      thread_space(sample.thread), sample.chain->at,
				      min_of(sample.chain->len, resolver->max_depth ?: SIZE_MAX));

	if (stack < 0)
		return -ENOMEM;
	sample.stack = (uint32_t)stack;
	sample.module = resolver->stacks.latest;
	sample.stacks = &resolver->stacks;
	if (record->fields & PERF_SAMPLE_READ && attr->read_format & PERF_FORMAT_ID)
		return give_members(resolver, &sample, attr);
	return resolver->sink.take(resolver->sink.context, &sample);
}

static int take_record(void *context, const struct record *record, struct tacho_error *err)
{
	struct resolver *resolver = context;
	int status = record->kind == RECORD_SAMPLE ?
			     take_sample(resolver, record) :
			     tasks_follow(&resolver->tasks, &resolver->modules, record);

	if (status == -E2BIG)
		return error_set(err, E2BIG,
				 "there are more than %s mappings in one process, or %s in all",
				 figure_count(PROCESS_MAPPINGS_LIMIT).text,
				 figure_count(MAPPINGS_LIMIT).text);
	return status < 0 ? error_no_memory(err) : 0;
}

struct record_sink resolver_sink(struct resolver *resolver)
{
	return (struct record_sink){ take_record, resolver };
}

void resolver_free(struct resolver *resolver)
{
	unwinder_free(&resolver->unwinder);
	tasks_free(&resolver->tasks);
	stacks_free(&resolver->stacks);
	vec_free(&resolver->chain);
	map_free(&resolver->counts);
	modules_free(&resolver->modules);
}
