#include "analysis/diagnose/hot_callers.h"

#include <elf.h>
#include <errno.h>
#include <fnmatch.h>

#include "base/text.h"
#include "isa/insn.h"

/* Finding a line reads debug information. */
#define PLACED_CALLS ((size_t)12)
#define LEAST_CALLER_PERCENT 5
#define LEAST_PATH_PERCENT 20
#define LEAST_PLACED_PERCENT 1
#define MOST_CUT_PERCENT 40
#define NO_PARENT UINT32_MAX

enum ownership {
	OWNER_UNKNOWN,
	OWNER_OTHER,
	OWN_UNSEEN,   /* going by its name; its line was not looked up */
	OWN_FUNCTION, /* it has no line */
	OWN_LINE,
};

/* A place outside the system's code that the stacks pass. */
struct call {
	struct frame from;
	struct frame callee; /* its module is NULL for the program's own */
	struct weight passing;
	struct weight weight; /* for which it is the innermost of the user's own */
	enum ownership ownership;
};

struct node {
	uint32_t parent;
	const char *name;
	struct weight weight;
};

struct search {
	const struct hot_groups *groups;
	struct hot_choice choice;
	bool whole_stacks;
	size_t entries;
	int (*visit)(struct search *search, const struct profile_entry *entry);
	struct weight total;
	struct weight cut;		    /* whose stacks break off in a library */
	struct intern call_keys, node_keys; /* their numbers index the next two */
	struct VEC_OF(struct call) calls;
	struct VEC_OF(struct node) nodes; /* each after its parent */
};

static void search_free(struct search *search)
{
	intern_free(&search->call_keys);
	intern_free(&search->node_keys);
	vec_free(&search->calls);
	vec_free(&search->nodes);
}

bool hot_choice_has(struct hot_choice choice, const struct hot_group *group)
{
	if (choice.group)
		return group == choice.group;
	return group->kind == GROUP_FUNCTION && group->hottest->module->name == choice.module->name;
}

/* A function is not its own caller, nor is one part of a binary or an activity another's. */
static bool is_outside(const struct hot_group *group, const struct frame *frame)
{
	if (group->kind == GROUP_FUNCTION)
		return frame_function(frame) != group->hottest->function;
	if (group->kind == GROUP_BINARY)
		return frame->module != group->hottest->module;
	return !activity_of_function(frame->module->binary, frame_function(frame));
}

/*
 * Names mislead: a lambda is inlined into std::thread, and a template of Boost is compiled into
 * the program. So the line decides, where enough samples pass to be worth looking it up.
 */
static enum ownership find_ownership(const struct search *search, const struct call *call)
{
	const struct frame *frame = &call->from;
	struct own_place place;

	if (engine_advice(frame->module->name) || !is_outside(search->choice.group, frame))
		return OWNER_OTHER;
	if (weight_percent(call->passing, search->total) < LEAST_PLACED_PERCENT)
		return frame_may_be_own(frame) ? OWN_UNSEEN : OWNER_OTHER;
	if (!frame_function(frame) || !frame_function(frame)->linkage ||
	    !frame_own_place(frame, &place) || function_is_runtime(place.symbol))
		return OWNER_OTHER;
	return place.file ? OWN_LINE : OWN_FUNCTION;
}

/* NULL when out of memory, which cannot be after weigh_calls() has met @frame. */
static struct call *call_at(struct search *search, const struct frame *frame)
{
	uintptr_t key[] = { (uintptr_t)frame->module, frame->place };
	int64_t index = intern_bytes(&search->call_keys, key, sizeof(key));

	if (index < 0 || ((size_t)index == search->calls.len &&
			  vec_push(&search->calls, (struct call){ *frame }) < 0))
		return NULL;
	return &search->calls.at[index];
}

static int weigh_calls(struct search *search, const struct profile_entry *entry)
{
	weight_add(&search->total, entry->weight);
	for (size_t level = 1; search->choice.group && level < entry->depth; level++) {
		if (module_is_system(entry->frames[level].module))
			continue;

		struct call *call = call_at(search, &entry->frames[level]);

		if (!call)
			return -ENOMEM;
		weight_add(&call->passing, entry->weight);
	}
	return 0;
}

/*
 * The innermost frame of the user's own, or NULL. A function without lines gives way to a line in
 * the same binary, since it is then of a library that was linked in.
 */
static const struct frame *find_caller(struct search *search, const struct profile_entry *entry)
{
	const struct frame *found = NULL;

	for (size_t level = 1; level < entry->depth; level++) {
		const struct frame *frame = &entry->frames[level];

		if (found && frame->module != found->module)
			break;
		if (module_is_system(frame->module))
			continue;

		struct call *call = call_at(search, frame);

		call->ownership = call->ownership ?: find_ownership(search, call);
		if (call->ownership == OWN_LINE || (call->ownership == OWN_UNSEEN && !found))
			return frame;
		if (call->ownership == OWN_FUNCTION && !found)
			found = frame;
	}
	return found;
}

static void add_call(struct search *search, const struct frame *from, struct weight weight)
{
	struct call *call = call_at(search, from);
	const struct frame *callee = from - 1;

	if (search->choice.group->kind != GROUP_FUNCTION && !frame_in_kernel(callee) &&
	    !module_is_generated(from->module))
		call->callee = *callee;
	weight_add(&call->weight, weight);
}

static const char *linked_name(const struct frame *frame)
{
	struct function *function = frame_in_kernel(frame) ? NULL : frame_function(frame);

	return function && function->linkage ? function_name(frame->module->binary, function) :
					       NULL;
}

/* The C library picks one of several versions of a function: "__strlen_avx2" was "strlen". */
static const char *called_name(const struct frame *callee, struct result *result)
{
	const char *name = linked_name(callee);
	const char *rest = name ? text_after(name, "__") : NULL;
	const char *version = rest ? strchr(rest, '_') : NULL;

	if (!version || fnmatch("_@(avx|evex|ss?(s)e|erms|fma|sve|?(a)simd|generic|aarch64)*",
				version, FNM_EXTMATCH) != 0)
		return name;
	return result_printf(result, "%.*s", (int)(version - rest), rest);
}

/* What @from calls through the PLT, or NULL. That has a name even if the library has none. */
static const char *imported_name(const struct frame *from, struct result *result)
{
	struct binary *binary = from->module->binary;
	bool arm64 = binary_machine(binary, from->place) == EM_AARCH64;
	uint8_t code[5];
	size_t size = arm64 ? 4 : sizeof(code);
	uint64_t start = from->place + 1 - size, place;
	struct insn call;

	if (from->place < size || binary_read_code(binary, start, code, size) != size ||
	    !insn_decode(arm64 ? ISA_ARM64 : ISA_X86_64, code, size, binary_address(binary, start),
			 &call) ||
	    call.flow != FLOW_CALL || call.length != size || !call.target ||
	    !binary_place(binary, call.target, &place))
		return NULL;

	const char *name = linked_name(&(struct frame){ from->module, place });
	const char *end = name ? strstr(name, "@plt") : NULL;

	return end ? result_printf(result, "%.*s", (int)(end - name), name) : NULL;
}

/* What starts a thread is the same in every program. */
static bool starts_thread(const char *name)
{
	return fnmatch("@(_start|start_thread|__libc_start_*|*(_)?(GI___)clone?(3)|runtime.goexit*|"
		       "std::@(rt|sys*)::*)",
		       name, FNM_EXTMATCH) == 0;
}

static int add_to_tree(struct search *search, const struct profile_entry *entry)
{
	uint32_t parent = NO_PARENT;

	for (size_t level = entry->depth; level-- > 0;) {
		const char *name = linked_name(&entry->frames[level]);

		if (!name || (parent == NO_PARENT ? starts_thread(name) :
						    name == search->nodes.at[parent].name))
			continue;

		uintptr_t key[] = { parent, (uintptr_t)name };
		int64_t index = intern_bytes(&search->node_keys, key, sizeof(key));

		if (index < 0 || ((size_t)index == search->nodes.len &&
				  vec_push(&search->nodes, (struct node){ parent, name }) < 0))
			return -ENOMEM;
		parent = (uint32_t)index;
		weight_add(&search->nodes.at[parent].weight, entry->weight);
	}
	return 0;
}

/* Whether more of its stack might have shown the user's code. */
static bool breaks_off_in_library(const struct profile_entry *entry)
{
	const char *name = NULL;

	for (size_t level = 0; level < entry->depth; level++) {
		const struct frame *frame = &entry->frames[level];

		name = linked_name(frame);
		if (!module_is_system(frame->module) && !(name && function_is_runtime(name)) &&
		    !activity_of_function(frame->module->binary, frame_function(frame)))
			return false;
	}
	return !name || !starts_thread(name);
}

static int trace_calls(struct search *search, const struct profile_entry *entry)
{
	const struct frame *caller = search->choice.group ? find_caller(search, entry) : NULL;

	if (caller)
		add_call(search, caller, entry->weight);
	if (search->whole_stacks)
		return add_to_tree(search, entry);
	if (!caller && breaks_off_in_library(entry))
		weight_add(&search->cut, entry->weight);
	return 0;
}

static int take_entry(void *context, const struct profile_entry *entry)
{
	struct search *search = context;
	const struct hot_groups *groups = search->groups;

	if (entry->event)
		return 0;

	const struct hot_leaf *leaf =
		&groups->leaves.at[groups->leaf_of_entry.at[search->entries++]];

	return hot_choice_has(search->choice, &groups->all.at[leaf->group]) ?
		       search->visit(search, entry) :
		       0;
}

static int visit_chosen(struct search *search,
			int (*visit)(struct search *search, const struct profile_entry *entry))
{
	search->entries = 0;
	search->visit = visit;
	return profile_walk(search->groups->profile, take_entry, search);
}

static int compare_calls(const void *left, const void *right)
{
	const struct call *a = left, *b = right;

	return weight_compare(a->weight, b->weight) ?:
						      compare_numbers(a->from.place, b->from.place);
}

static struct row *row_for(struct table *callers, struct own_place place)
{
	vec_for_each(row, &callers->rows)
		if (text_equal(row_text(*row, "symbol"), place.symbol) &&
		    (!place.file || row_number(*row, "line") == place.line))
			return *row;

	struct row *row = table_add_row(callers);

	row_set_text(row, "symbol", place.symbol);
	row_set_text(row, "file", place.file);
	row_set_null(row, "line");
	if (place.file)
		row_set_integer(row, "line", place.line);
	row_set_null(row, "calls");
	row_set_real(row, "percent", 0);
	return row;
}

static void add_callers(struct search *search, struct table *callers)
{
	vec_sort(&search->calls, compare_calls);
	for (size_t i = 0; i < min_of(search->calls.len, PLACED_CALLS); i++) {
		const struct call *call = &search->calls.at[i];
		double percent = weight_percent(call->weight, search->total);
		struct own_place place;

		if (percent < LEAST_PLACED_PERCENT || !frame_own_place(&call->from, &place) ||
		    !place.symbol)
			continue;

		struct row *row = row_for(callers, place);

		if (call->callee.module && !row_text(row, "calls"))
			row_set_text(row, "calls",
				     imported_name(&call->from, callers->owner) ?:
					     called_name(&call->callee, callers->owner));
		row_set_real(row, "percent", row_number(row, "percent") + percent);
	}
	table_sort_descending(callers, 0, "percent");
	while (callers->rows.len && row_number(table_row(callers, callers->rows.len - 1),
					       "percent") < LEAST_CALLER_PERCENT)
		callers->rows.len--;
}

static void add_path(const struct search *search, struct table *path)
{
	for (uint32_t parent = NO_PARENT;;) {
		const struct node *heaviest = NULL;

		vec_for_each(node, &search->nodes)
			if (node->parent == parent &&
			    (!heaviest || weight_compare(node->weight, heaviest->weight) < 0))
				heaviest = node;
		if (!heaviest ||
		    weight_percent(heaviest->weight, search->total) < LEAST_PATH_PERCENT)
			return;

		struct row *row = table_add_row(path);

		row_set_text(row, "symbol", heaviest->name);
		row_set_real(row, "percent", weight_percent(heaviest->weight, search->total));
		parent = (uint32_t)(heaviest - search->nodes.at);
	}
}

int hot_callers_add(const struct hot_groups *groups, struct hot_choice choice, bool whole_stacks,
		    struct row *finding)
{
	auto_call(search_free) struct search search = { groups, choice, whole_stacks };
	struct table *callers = row_table(finding, "callers");

	if (!callers || visit_chosen(&search, weigh_calls) < 0 ||
	    visit_chosen(&search, trace_calls) < 0)
		return -ENOMEM;
	add_callers(&search, callers);
	if (whole_stacks)
		add_path(&search, row_table(finding, "path"));
	row_set_flag(finding, "needs_stacks",
		     !whole_stacks && (!choice.group || weight_percent(search.cut, search.total) >
								MOST_CUT_PERCENT));
	return 0;
}
