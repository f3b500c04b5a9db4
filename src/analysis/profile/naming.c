#include "analysis/profile/naming.h"

/* A frame's labels among frame_labels, innermost first. */
struct frame_labels {
	uint32_t first;
	uint32_t count; /* 0 until they are looked up */
	bool nameless;
};

static bool has_key(const struct naming *naming, enum profile_key key)
{
	return naming->key_bits & KEY_BIT(key);
}

static int64_t label_child(struct naming *naming, int64_t parent, const struct label *label)
{
	int64_t id = intern_bytes(&naming->labels, label, sizeof(*label));

	return id < 0 ? id : tree_child(&naming->tree, parent, (uint32_t)id);
}

static int add_frame_label(struct naming *naming, const struct frame *frame, const char *symbol,
			   const struct source_frame *source, bool inlined)
{
	struct label label = {
		.dso = has_key(naming, PROFILE_DSO) ? module_name(frame->module) : NULL,
		.symbol = symbol ? intern_string(&naming->symbols, symbol) : NULL,
		.file = source && naming->key_bits & LINE_KEYS ? source->file : NULL,
		.line = source && has_key(naming, PROFILE_SRCLINE) ? source->line : 0,
		.inlined = inlined,
	};
	int64_t id = intern_bytes(&naming->labels, &label, sizeof(label));

	if (id < 0 || (symbol && !label.symbol))
		return -ENOMEM;
	return vec_push(&naming->frame_labels, (uint32_t)id);
}

static int look_up_frame(struct naming *naming, const struct frame *frame)
{
	struct function *function = has_key(naming, PROFILE_SYMBOL) ? frame_function(frame) : NULL;
	const struct source_frame *source =
		frame_own_source(frame, naming->key_bits & LINE_KEYS, naming->with_inlined);

	for (; naming->with_inlined && source && source->caller; source = source->caller)
		if (source->function &&
		    add_frame_label(naming, frame, source->function, source, true) < 0)
			return -ENOMEM;
	return add_frame_label(naming, frame,
			       function ? function_name(frame->module->binary, function) : NULL,
			       source, false);
}

static int64_t frame_child(struct naming *naming, int64_t parent, uint32_t frame)
{
	struct frame_labels *labels = &naming->of_frame[frame];

	if (!labels->count) {
		labels->first = (uint32_t)naming->frame_labels.len;
		if (look_up_frame(naming, stacks_frame(&naming->profile->resolver.stacks, frame)) <
		    0)
			return -ENOMEM;
		labels->count = (uint32_t)naming->frame_labels.len - labels->first;
		labels->nameless =
			!naming_label(naming, naming->frame_labels.at[labels->first])->symbol;
	}
	/* A run of frames that cannot be told apart would only look like a recursion. */
	if (labels->nameless && parent > 0 &&
	    naming->tree.nodes.at[parent].depth >= NAMING_FRAMES &&
	    naming->tree.nodes.at[parent].label == naming->frame_labels.at[labels->first])
		return parent;
	for (uint32_t i = labels->count; i-- > 0;)
		parent = tree_child(&naming->tree, parent,
				    naming->frame_labels.at[labels->first + i]);
	return parent;
}

/* Goes outwards only as far as the first caller that is already in the tree. */
static int64_t stack_node(struct naming *naming, int64_t origin_node, uint32_t stack)
{
	const struct stack *all = naming->profile->resolver.stacks.all.at;
	uint64_t origin_key = (uint64_t)origin_node << 32;
	int64_t node = origin_node;

	for (uint32_t id = all[stack].caller; id != STACK_NONE; id = all[id].caller) {
		const struct map_entry *known = map_find(&naming->callers, origin_key | id);

		if (known) {
			node = (int64_t)known->number;
			break;
		}
		if (vec_push(&naming->pending, id) < 0)
			return -ENOMEM;
	}
	while (naming->pending.len) {
		uint32_t id = naming->pending.at[--naming->pending.len];
		struct map_entry *entry = map_put(&naming->callers, origin_key | id);

		node = frame_child(naming, node, all[id].frame);
		if (!entry || node < 0)
			return -ENOMEM;
		entry->number = (uint64_t)node;
	}
	return frame_child(naming, node, all[stack].frame);
}

static int64_t origin_node(struct naming *naming, const struct origin *origin)
{
	struct label event = { .event = profile_event_name(naming->profile, origin->event) };
	struct label label = {
		.comm = has_key(naming, PROFILE_COMM) ? origin->thread->name : NULL,
		.pid = has_key(naming, PROFILE_PID) ? origin->thread->pid : 0,
		.tid = has_key(naming, PROFILE_TID) ? origin->thread->tid : 0,
		.cpu = has_key(naming, PROFILE_CPU) ? origin->cpu : 0,
		.wait = has_key(naming, PROFILE_WAIT) ? origin->wait : NULL,
	};

	return label_child(naming, label_child(naming, TREE_ROOT, &event), &label);
}

int naming_build(struct naming *naming)
{
	const struct profile *profile = naming->profile;
	const struct stacks *stacks = &profile->resolver.stacks;
	auto_free int64_t *of_origin = calloc(profile->origins.items.len + 1, sizeof(*of_origin));

	naming->of_frame = calloc(stacks->frames.items.len + 1, sizeof(*naming->of_frame));
	if (!of_origin || !naming->of_frame)
		return -ENOMEM;
	vec_for_each(tally, &profile->tallies) {
		const struct origin *origin = profile_origin(profile, tally->origin);

		if (!profile_passes(profile, tally->origin, stacks_top(stacks, tally->stack)))
			continue;
		if (!of_origin[tally->origin])
			of_origin[tally->origin] = origin_node(naming, origin);

		int64_t node = of_origin[tally->origin];

		node = node < 0 ? node : stack_node(naming, node, tally->stack);
		if (naming->wait_is_leaf && origin->wait)
			node = label_child(naming, node, &(struct label){ .wait = origin->wait });
		if (node < 0)
			return -ENOMEM;
		weight_add(&naming->tree.nodes.at[node].self, tally->weight);
	}
	map_free(&naming->callers);
	return tree_finish(&naming->tree);
}

int naming_events(const struct naming *naming, struct named_events *events)
{
	const struct profile *profile = naming->profile;
	auto_call(map_free) struct map nodes = { 0 };
	auto_call(map_free) struct map listed = { 0 };

	tree_for_each_child(node, naming->tree.nodes.at) {
		struct map_entry *entry =
			map_put(&nodes, (uintptr_t)naming_label(naming, node->label)->event);

		if (!entry)
			return -ENOMEM;
		entry->pointer = (void *)node;
	}
	for (uint32_t i = 0; i < profile->totals.len; i++) {
		uintptr_t name = (uintptr_t)profile_event_name(profile, i);
		const struct tree_node *node = map_pointer(&nodes, name);

		if (!node || !profile->totals.at[i].all.samples)
			continue;

		struct map_entry *entry = map_put(&listed, name);

		if (!entry ||
		    (!entry->number && vec_push(events, (struct named_event){ i, node }) < 0))
			return -ENOMEM;
		entry->number = entry->number ?: events->len;

		struct named_event *event = &events->at[entry->number - 1];

		weight_add(&event->whole, profile->totals.at[i].all);
		if (profile->options.filter->relative)
			event->whole = node->total;
	}
	return 0;
}

void naming_free(struct naming *naming)
{
	tree_free(&naming->tree);
	intern_free(&naming->labels);
	intern_free(&naming->symbols);
	free(naming->of_frame);
	vec_free(&naming->frame_labels);
	map_free(&naming->callers);
	vec_free(&naming->pending);
	*naming = (struct naming){ 0 };
}
