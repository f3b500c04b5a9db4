#include "analysis/explore/hotspots.h"

const char *procedure_name(const struct procedure *procedure)
{
	return procedure->function ? function_name(procedure->module->binary, procedure->function) :
				     MODULE_UNKNOWN;
}

const char *procedure_library(const struct procedure *procedure)
{
	return module_name(procedure->module);
}

const struct source_frame *location_line(const struct location *location)
{
	const struct module *module = location->procedure->module;
	const struct source_frame *own =
		module ? source_own_frame(binary_source(module->binary, location->place)) : NULL;

	return own && own->line ? own : NULL;
}

const struct procedure *hotspots_procedure(struct hotspots *hotspots, const struct module *module,
					   uint64_t place)
{
	struct procedure procedure = { module,
				       module ? binary_function(module->binary, place) : NULL };
	int64_t index = intern_bytes(&hotspots->procedures, &procedure, sizeof(procedure));

	return index < 0 ? NULL : hotspots->procedures.items.at[index].bytes;
}

static int add_frame(struct hotspots *hotspots, const struct module *module, uint64_t place)
{
	uint64_t key[] = { (uintptr_t)module, module ? place : 0 };
	int64_t index = intern_bytes(&hotspots->location_keys, key, sizeof(key));

	if (index < 0)
		return -ENOMEM;
	if ((size_t)index >= hotspots->locations.len) {
		struct location location = { hotspots_procedure(hotspots, module, place), key[1] };

		if (!location.procedure || vec_push(&hotspots->locations, location) < 0)
			return -ENOMEM;
	}
	return vec_push(&hotspots->frames, (uint32_t)index);
}

static struct trait_kinds *find_kinds(const struct hotspots *hotspots, const char *event)
{
	vec_for_each(kinds, &hotspots->groups)
		if (kinds->event == event)
			return kinds;
	return NULL;
}

const struct trait_kinds *hotspots_kinds(const struct hotspots *hotspots, const char *event)
{
	static const struct trait_kinds none;

	return find_kinds(hotspots, event) ?: &none;
}

struct collection {
	struct hotspots *hotspots;
	const struct profile *profile;
	const char **names; /* of each event, once it is seen */
	const struct recording *recording;
	uint64_t time_ns;
	struct intern led;		  /* a leader's samples, by thread and stack */
	struct VEC_OF(size_t) led_stacks; /* for each of those, its index in the stacks */
};

static void collection_free(struct collection *collection)
{
	intern_free(&collection->led);
	vec_free(&collection->led_stacks);
}

/* An event's ratios are settled when it first has some, as their sums go by position. */
static int meet_event(struct collection *collection, const struct profile_entry *found)
{
	struct hotspots *hotspots = collection->hotspots;
	struct trait_kinds kinds = { intern_string(
		&hotspots->names, collection->recording->events.at[found->event].name) };

	collection->names[found->event] = kinds.event;
	if (!kinds.event)
		return -ENOMEM;
	if (found->event != found->leader || find_kinds(hotspots, kinds.event))
		return 0;
	if (trait_kinds_find(collection->profile, found->event, &hotspots->names, &kinds) < 0)
		return -ENOMEM;
	return kinds.ratio_count ? vec_push(&hotspots->groups, kinds) : 0;
}

/* What a group's members counted goes with the leader's samples, which come first. */
static int count_for_leader(struct collection *collection, const struct profile_entry *found)
{
	struct hotspots *hotspots = collection->hotspots;
	const struct trait_kinds *kinds = find_kinds(hotspots, collection->names[found->leader]);
	uint64_t key[] = { found->leader, (uintptr_t)found->thread, found->stack };

	if (!kinds)
		return 0;

	int64_t index = intern_bytes(&collection->led, key, sizeof(key));

	if (index < 0 || ((size_t)index == collection->led_stacks.len &&
			  vec_push(&collection->led_stacks, hotspots->stacks.len - 1) < 0))
		return -ENOMEM;

	struct stack_sum *leader = &hotspots->stacks.at[collection->led_stacks.at[index]];

	if (leader->event == kinds->event)
		traits_count(&leader->traits, kinds, collection->names[found->event],
			     found->weight.period);
	return 0;
}

static int add_stack(void *context, const struct profile_entry *found)
{
	struct collection *collection = context;
	struct hotspots *hotspots = collection->hotspots;

	if (!collection->names[found->event] && meet_event(collection, found) < 0)
		return -ENOMEM;

	struct stack_sum stack = {
		.weight = found->weight,
		.event = collection->names[found->event],
		.thread = found->thread,
		.time_ns = collection->time_ns,
		.first = hotspots->frames.len,
		.depth = found->depth,
		.traits = { found->weight.samples, .wait = found->wait,
			    .wait_ns = found->weight.period },
	};

	if (!stack.depth || !found->weight.samples)
		return 0;
	for (size_t i = 0; i < stack.depth; i++) {
		struct frame frame = hotspots->adjust ?
					     hotspots->adjust(hotspots->context, found, i) :
					     found->frames[i];

		if (add_frame(hotspots, frame.module, frame.place) < 0)
			return -ENOMEM;
	}
	hotspots->has_stacks |= stack.depth > 1;
	return vec_push(&hotspots->stacks, stack) ?: count_for_leader(collection, found);
}

static int list_event(struct hotspots *hotspots, const char *name)
{
	vec_for_each(known, &hotspots->events)
		if (*known == name)
			return 0;
	return vec_push(&hotspots->events, name);
}

int hotspots_collect(struct hotspots *hotspots, struct profile *profile,
		     const struct recording *recording, uint64_t time_ns)
{
	auto_free const char **names = calloc(recording->events.len + 1, sizeof(*names));
	auto_call(collection_free) struct collection collection = { hotspots, profile, names,
								    recording, time_ns };
	int status = names ? profile_walk(profile, add_stack, &collection) : -ENOMEM;

	hotspots->symbols = profile_symbols(profile);
	for (size_t i = 0; status == 0 && i < recording->events.len; i++)
		status = names[i] ? list_event(hotspots, names[i]) : 0;
	return status;
}

void hotspots_forget(struct hotspots *hotspots, uint64_t time_ns)
{
	size_t kept = 0, frames = 0;

	vec_for_each(stack, &hotspots->stacks) {
		if (stack->time_ns < time_ns)
			continue;
		memmove(hotspots->frames.at + frames, hotspots->frames.at + stack->first,
			stack->depth * sizeof(uint32_t));
		stack->first = frames;
		frames += stack->depth;
		hotspots->stacks.at[kept++] = *stack;
	}
	hotspots->stacks.len = kept;
	hotspots->frames.len = frames;
}

struct weight hotspots_total(const struct hotspots *hotspots, const struct focus *focus)
{
	struct weight total = { 0 };

	vec_for_each(stack, &hotspots->stacks)
		if (focus_holds(focus, stack))
			weight_add(&total, stack->weight);
	return total;
}

ptrdiff_t hotspots_find_frame(const struct hotspots *hotspots, const struct stack_sum *stack,
			      const struct procedure *procedure, bool outermost)
{
	for (size_t i = 0; i < stack->depth; i++) {
		size_t level = outermost ? stack->depth - 1 - i : i;

		if (hotspots_frame(hotspots, stack, level)->procedure == procedure)
			return (ptrdiff_t)level;
	}
	return -1;
}

void hotspots_free(struct hotspots *hotspots)
{
	vec_free(&hotspots->events);
	vec_free(&hotspots->groups);
	vec_free(&hotspots->stacks);
	vec_free(&hotspots->frames);
	vec_free(&hotspots->locations);
	intern_free(&hotspots->location_keys);
	intern_free(&hotspots->procedures);
	intern_free(&hotspots->names);
}
