#include "analysis/diagnose/hot_groups.h"

#include <errno.h>

#include "base/text.h"

/* Reading a binary's symbols takes time. */
#define BINARY_PERCENT_FOR_NAMES 1.0

struct search {
	struct hot_groups *groups;
	struct map samples_in; /* by the module's name, like the next */
	struct map unnamed_in;
	struct map activities; /* by function and by thread */
	struct intern leaf_keys;
};

static void search_free(struct search *search)
{
	map_free(&search->samples_in);
	map_free(&search->unnamed_in);
	map_free(&search->activities);
	intern_free(&search->leaf_keys);
}

static uint64_t module_key(const struct module *module)
{
	return module ? (uintptr_t)module->name : 0;
}

static int add_samples(struct map *sums, const struct module *module, uint64_t samples)
{
	struct map_entry *sum = map_put(sums, module_key(module));

	if (!sum)
		return -ENOMEM;
	sum->number += samples;
	return 0;
}

static double samples_of(const struct map *sums, const struct module *module)
{
	const struct map_entry *sum = map_find(sums, module_key(module));

	return sum ? (double)sum->number : 0;
}

static int weigh_binary(void *context, const struct profile_entry *entry)
{
	struct search *search = context;

	if (entry->event)
		return 0;
	weight_add(&search->groups->total, entry->weight);
	return add_samples(&search->samples_in, entry->frames->module, entry->weight.samples);
}

/* Matching the patterns is slow, so each answer is kept under @key. */
static const struct activity *keep(struct search *search, const void *key,
				   const struct activity *activity)
{
	struct map_entry *entry = map_put(&search->activities, (uintptr_t)key);

	if (entry)
		entry->pointer = (void *)activity;
	return activity;
}

static const struct activity *activity_in(struct search *search, const void *key,
					  const char *binary, const char *thread)
{
	const struct map_entry *known = map_find(&search->activities, (uintptr_t)key);

	return known ? known->pointer : keep(search, key, activity_of(NULL, binary, thread));
}

static const struct activity *activity_at(struct search *search, const struct frame *frame)
{
	struct function *function = frame_function(frame);

	if (!function)
		return NULL;

	const struct map_entry *known = map_find(&search->activities, (uintptr_t)function);

	return known ? known->pointer :
		       keep(search, function,
			    activity_of_function(frame->module->binary, function));
}

/* A library's inner functions, which may have no names, serve the one that was called. */
static const struct activity *activity_of_code(struct search *search,
					       const struct profile_entry *entry)
{
	const struct module *module = entry->frames->module;
	size_t depth = module_is_system(module) ? entry->depth : 1;
	const struct activity *activity = activity_in(search, module->name, module->name, NULL);

	for (size_t i = 0; !activity && i < depth && entry->frames[i].module == module; i++)
		activity = activity_at(search, &entry->frames[i]);
	return activity;
}

/* Whether the instruction before it is SYSCALL or SVC. */
static bool follows_system_call(const struct frame *frame)
{
	static const uint8_t x86[] = { 0x0f, 0x05 }, arm64[] = { 0x01, 0x00, 0x00, 0xd4 };
	uint8_t code[4];

	if (frame->place < sizeof(code) ||
	    binary_read_code(frame->module->binary, frame->place - sizeof(code), code,
			     sizeof(code)) != sizeof(code))
		return false;
	return memcmp(code, arm64, sizeof(arm64)) == 0 || memcmp(code + 2, x86, sizeof(x86)) == 0;
}

/* A system call goes by the function that makes it, which an exec or an exit has taken away. */
static struct hot_leaf leaf_in_kernel(struct search *search, const struct profile_entry *entry,
				      struct hot_leaf leaf)
{
	const struct frame *frame = entry->frames, *end = frame + entry->depth;

	while (frame < end && frame_in_kernel(frame))
		frame++;
	leaf.activity = &activity_system_calls;
	if (frame == end || !frame->module)
		return leaf;
	if (!follows_system_call(frame))
		return (struct hot_leaf){ leaf.module, leaf.function, &activity_faults };
	if (activity_at(search, frame) == &activity_yielding)
		leaf.activity = &activity_yielding;
	return (struct hot_leaf){ frame->module, frame_function(frame), leaf.activity };
}

static struct hot_leaf leaf_of(struct search *search, const struct profile_entry *entry)
{
	const struct frame *frame = entry->frames;
	struct hot_leaf leaf = { frame->module };
	double percent = 100 * samples_of(&search->samples_in, frame->module) /
			 (double)search->groups->total.samples;

	if (frame->module && percent >= BINARY_PERCENT_FOR_NAMES)
		leaf.function = frame_function(frame);
	if (frame_in_kernel(frame))
		return leaf_in_kernel(search, entry, leaf);
	if (entry->thread)
		leaf.activity = activity_in(search, entry->thread, NULL, entry->thread->name);
	if (!leaf.activity && leaf.function)
		leaf.activity = activity_of_code(search, entry);
	return leaf;
}

static bool is_named(const struct hot_leaf *leaf)
{
	return leaf->function && leaf->function->linkage;
}

static int weigh_leaf(void *context, const struct profile_entry *entry)
{
	struct search *search = context;
	struct hot_groups *groups = search->groups;

	if (entry->event)
		return 0;

	struct hot_leaf leaf = leaf_of(search, entry);
	uintptr_t key[] = { module_key(leaf.module), (uintptr_t)leaf.function,
			    (uintptr_t)leaf.activity };
	int64_t index = intern_bytes(&search->leaf_keys, key, sizeof(key));

	if (index < 0 ||
	    ((size_t)index == groups->leaves.len && vec_push(&groups->leaves, leaf) < 0) ||
	    vec_push(&groups->leaf_of_entry, (uint32_t)index) < 0)
		return -ENOMEM;
	weight_add(&groups->leaves.at[index].weight, entry->weight);
	return add_samples(&search->unnamed_in, leaf.module,
			   is_named(&leaf) || leaf.activity ? 0 : entry->weight.samples);
}

static enum group_kind kind_of(const struct search *search, const struct hot_leaf *leaf)
{
	if (leaf->activity)
		return GROUP_ACTIVITY;
	if (!is_named(leaf) || module_is_system(leaf->module) || engine_advice(leaf->module->name))
		return GROUP_BINARY;

	double unnamed = 100 * samples_of(&search->unnamed_in, leaf->module) /
			 samples_of(&search->samples_in, leaf->module);

	return unnamed > HOT_MOST_UNNAMED_PERCENT && !module_is_generated(leaf->module) ?
		       GROUP_BINARY :
		       GROUP_FUNCTION;
}

static int join_group(struct search *search, struct map *known, struct hot_leaf *leaf)
{
	struct hot_groups *groups = search->groups;
	enum group_kind kind = kind_of(search, leaf);
	uint64_t keys[] = { [GROUP_FUNCTION] = (uintptr_t)leaf->function,
			    [GROUP_ACTIVITY] = (uintptr_t)leaf->activity,
			    [GROUP_BINARY] = module_key(leaf->module) };
	struct map_entry *entry = map_put(known, keys[kind]);

	if (!entry ||
	    (!entry->number && vec_push(&groups->all, (struct hot_group){ kind, leaf }) < 0))
		return -ENOMEM;
	entry->number = entry->number ?: groups->all.len;
	leaf->group = entry->number - 1;

	struct hot_group *group = &groups->all.at[leaf->group];

	if (weight_compare(leaf->weight, group->hottest->weight) < 0)
		group->hottest = leaf;
	if (!is_named(leaf))
		weight_add(&group->unnamed, leaf->weight);
	weight_add(&group->weight, leaf->weight);
	group->functions++;
	return 0;
}

int hot_groups_find(struct hot_groups *groups, struct profile *profile)
{
	auto_call(search_free) struct search search = { groups };
	auto_call(map_free) struct map known = { 0 };

	groups->profile = profile;
	if (profile_walk(profile, weigh_binary, &search) < 0 ||
	    profile_walk(profile, weigh_leaf, &search) < 0)
		return -ENOMEM;
	vec_for_each(leaf, &groups->leaves)
		if (join_group(&search, &known, leaf) < 0)
			return -ENOMEM;
	return 0;
}

void hot_groups_free(struct hot_groups *groups)
{
	vec_free(&groups->all);
	vec_free(&groups->leaves);
	vec_free(&groups->leaf_of_entry);
}

const char *hot_leaf_name(const struct hot_leaf *leaf)
{
	return leaf->function ? function_name(leaf->module->binary, leaf->function) : NULL;
}

const char *hot_group_subject(const struct hot_group *group)
{
	if (group->kind == GROUP_ACTIVITY)
		return group->hottest->activity->name;
	return group->kind == GROUP_FUNCTION ? hot_leaf_name(group->hottest) :
					       module_name(group->hottest->module);
}
