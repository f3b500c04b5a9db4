/* Collecting the samples. */
#include "analysis/profile/tallies.h"

#define LIVE_SAMPLES_FOR_KERNEL 20

#define ID_KEYS (KEY_BIT(PROFILE_PID) | KEY_BIT(PROFILE_TID))

/* The thread under which a sample is counted. NULL if none is needed, or when out of memory. */
static const struct thread *counted_thread(struct profile *profile, const struct thread *thread)
{
	const struct profile_options *options = &profile->options;

	if (options->with_threads)
		return thread;
	if (!(profile->key_bits & KEY_BIT(PROFILE_COMM)) && !options->tree &&
	    !options->filter->comms.items.len)
		return NULL;
	if (profile->last_origin.thread && profile->last_origin.thread->name == thread->name &&
	    thread->named)
		return profile->last_origin.thread;

	struct map_entry *first =
		thread->named ? map_put(&profile->thread_of_name, (uintptr_t)thread->name) : NULL;

	if (first && !first->pointer)
		first->pointer = (void *)thread;
	return first ? first->pointer : thread;
}

static int64_t find_origin(struct profile *profile, const struct sample *sample)
{
	const struct record *record = sample->record;
	const struct origin *last = &profile->last_origin;
	const char *wait = record->sample.raw.size ?
				   sample_wait(sample, profile_event_name(profile, sample->event)) :
				   NULL;
	const struct thread *thread = counted_thread(profile, sample->thread);
	bool by_cpu = profile->key_bits & KEY_BIT(PROFILE_CPU) && record->fields & PERF_SAMPLE_CPU;
	int32_t cpu = by_cpu ? (int32_t)record->cpu : -1;

	if (wait && !(wait = intern_string(&profile->waits, wait)))
		return -ENOMEM;
	if (profile->last_origin_id < 0 || sample->event != last->event || cpu != last->cpu ||
	    thread != last->thread || wait != last->wait) {
		profile->last_origin = (struct origin){ sample->event, cpu, thread, wait };
		profile->last_origin_id = intern_bytes(&profile->origins, last, sizeof(*last));
	}
	return profile->last_origin_id;
}

/* Most stacks have one origin, and so need no search. */
static struct tally *find_tally(struct profile *profile, uint32_t origin, uint32_t stack)
{
	size_t known = profile->first_tallies.len;

	if (stack >= known && !vec_extend(&profile->first_tallies, stack + 1 - known))
		return NULL;

	uint32_t *first = &profile->first_tallies.at[stack];

	if (*first && profile->tallies.at[*first - 1].origin == origin)
		return &profile->tallies.at[*first - 1];

	struct map_entry *other =
		*first ? map_put(&profile->other_tallies, (uint64_t)origin << 32 | stack) : NULL;

	if (other && other->number)
		return &profile->tallies.at[other->number - 1];
	if ((*first && !other) || vec_push(&profile->tallies, (struct tally){ origin, stack }) < 0)
		return NULL;
	if (other)
		other->number = profile->tallies.len;
	else
		*first = (uint32_t)profile->tallies.len;
	return &profile->tallies.at[profile->tallies.len - 1];
}

static int add_to_totals(struct profile *profile, const struct sample *sample, struct weight weight)
{
	size_t events = profile->recording->events.len;

	if (profile->totals.len < events &&
	    !vec_extend(&profile->totals, events - profile->totals.len))
		return -ENOMEM;

	struct event_totals *totals = &profile->totals.at[sample->event];

	if (!totals->all.samples) {
		totals->leader = sample->record->event;
		totals->has_callers =
			profile->options.with_callers &&
			resolver_has_callers(&profile->recording->events.at[totals->leader].attr);
	}
	weight_add(&totals->all, weight);
	return 0;
}

/* The kernel's symbols take long to read, so that is begun as soon as they look worth it. */
static void look_ahead(struct profile *profile, const struct sample *sample)
{
	if (!sample->module || !record_in_kernel(sample->record) ||
	    (profile->key_bits && !(profile->key_bits & KEY_BIT(PROFILE_SYMBOL))))
		return;
	if (++profile->kernel_samples == (profile->options.live ? LIVE_SAMPLES_FOR_KERNEL : 1))
		binary_read_ahead(sample->module->binary);
}

static int take_sample(void *context, const struct sample *sample)
{
	struct profile *profile = context;
	const struct filter *filter = profile->options.filter;
	struct weight weight = { 1, sample->period };

	if (((filter->times.len || filter->cpus.len) &&
	     !filter_passes_moment(filter, sample->record)) ||
	    (filter->events.items.len &&
	     !filter_passes_event(filter, profile_event_name(profile, sample->event))))
		return 0;

	look_ahead(profile, sample);

	int64_t origin = find_origin(profile, sample);
	struct tally *tally = origin < 0 ? NULL : find_tally(profile, origin, sample->stack);

	if (!tally || add_to_totals(profile, sample, weight) < 0)
		return -ENOMEM;
	weight_add(&tally->weight, weight);
	return profile->options.with_branches ? profile_take_branches(profile, sample, origin) : 0;
}

struct profile *profile_new(const struct recording *recording,
			    const struct profile_options *options)
{
	static const struct filter everything;
	auto_profile struct profile *profile = calloc(1, sizeof(*profile));

	if (!profile)
		return NULL;

	const struct filter *filter = options->filter ?: &everything;

	profile->recording = recording;
	profile->key_bits = profile_keys_bits(&options->keys);
	profile->options = *options;
	profile->options.filter = filter;
	profile->options.with_threads |=
		profile->key_bits & ID_KEYS || filter->pids.len || filter->tids.len;
	profile->last_origin_id = -1;
	profile->resolver = (struct resolver){
		.sink = { take_sample, profile },
		.modules = { recording, symbols_new(&options->symbols), options->live,
			     options->all_inlined },
		.with_callers = options->with_callers,
		.max_depth = options->max_depth,
	};
	return profile_symbols(profile) ? take_pointer(profile) : NULL;
}

void profile_clear(struct profile *profile)
{
	stacks_free(&profile->resolver.stacks);
	intern_free(&profile->origins);
	profile->last_origin_id = -1;
	vec_free(&profile->first_tallies);
	map_free(&profile->other_tallies);
	vec_free(&profile->tallies);
	intern_free(&profile->branch_keys);
	vec_free(&profile->branches);
	vec_free(&profile->totals);
}

void profile_free(struct profile *profile)
{
	profile_clear(profile);
	resolver_free(&profile->resolver);
	symbols_free(profile_symbols(profile));
	map_free(&profile->thread_of_name);
	intern_free(&profile->waits);
	free(profile);
}

struct record_sink profile_sink(struct profile *profile)
{
	return resolver_sink(&profile->resolver);
}

struct symbols *profile_symbols(const struct profile *profile)
{
	return profile->resolver.modules.symbols;
}

bool profile_passes(const struct profile *profile, uint32_t origin, const struct frame *frame)
{
	const struct thread *thread = profile_origin(profile, origin)->thread;

	return (!thread || filter_passes_thread(profile->options.filter, thread)) &&
	       filter_passes_frame(profile->options.filter, frame);
}

int profile_walk(struct profile *profile,
		 int (*visit)(void *context, const struct profile_entry *entry), void *context)
{
	const struct stacks *stacks = &profile->resolver.stacks;
	auto_vec struct VEC_OF(struct frame) frames = { 0 };

	vec_for_each(tally, &profile->tallies) {
		const struct origin *origin = profile_origin(profile, tally->origin);

		if (!profile_passes(profile, tally->origin, stacks_top(stacks, tally->stack)))
			continue;
		frames.len = 0;
		for (uint32_t id = tally->stack; id != STACK_NONE; id = stacks->all.at[id].caller)
			if (vec_push(&frames, *stacks_top(stacks, id)) < 0)
				return -ENOMEM;

		int status =
			visit(context,
			      &(struct profile_entry){ origin->event, origin->thread, tally->weight,
						       frames.at, frames.len, tally->stack,
						       profile->totals.at[origin->event].leader,
						       origin->wait });

		if (status < 0)
			return status;
	}
	return 0;
}
