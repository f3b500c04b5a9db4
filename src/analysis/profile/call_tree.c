#include "analysis/profile/call_tree.h"

#include <ctype.h>

#include "analysis/profile/naming.h"
#include "base/error.h"

#define NUMBER_SIZE sizeof("18446744073709551615 ")

struct storing {
	const struct naming *naming;
	struct table *frames;
	struct map frame_of_label; /* each plus 1 */
	struct VEC_OF(char) text;
	bool failed;
};

static void storing_free(struct storing *storing)
{
	map_free(&storing->frame_of_label);
	vec_free(&storing->text);
}

/* printf() would take longer than all the rest of a report. */
static void store_number(struct storing *storing, uint64_t number, char after)
{
	char digits[NUMBER_SIZE];
	char *start = digits + sizeof(digits);

	*--start = after;
	do
		*--start = (char)('0' + number % 10);
	while (number /= 10);

	size_t length = (size_t)(digits + sizeof(digits) - start);
	char *to = vec_extend(&storing->text, length);

	if (to)
		memcpy(to, start, length);
	storing->failed |= !to;
}

static void describe_frame(const struct label *label, struct row *row)
{
	if (label->comm || label->wait) {
		row_set_text(row, label->comm ? "comm" : "wait", label->comm ?: label->wait);
		return;
	}
	row_set_text(row, "symbol", label->symbol);
	row_set_text(row, "dso", label->dso);
	if (label->file) {
		row_set_text(row, "file", label->file);
		row_set_integer(row, "line", label->line);
	}
	if (label->inlined)
		row_set_flag(row, "inlined", true);
}

static void store_frame(struct storing *storing, uint32_t label)
{
	struct map_entry *entry = map_put(&storing->frame_of_label, label);

	if (entry && !entry->number) {
		entry->number = storing->frame_of_label.len;
		describe_frame(naming_label(storing->naming, label),
			       table_add_row(storing->frames));
	}
	if (entry)
		store_number(storing, entry->number - 1, ' ');
	storing->failed |= !entry;
}

/* Samples are the natural measure only where each of them stands for about as much. */
static bool measured_by_period(const struct profile *profile, uint32_t event)
{
	return profile->totals.at[event].leader != event ||
	       text_equal(profile_event_name(profile, event), RECORDED_OFF_CPU);
}

static int store_event(const struct naming *naming, const struct named_event *event,
		       struct row *row)
{
	const struct tree_node *top = event->node;
	auto_call(storing_free) struct storing storing = { naming };
	bool inside_stack = false;

	row_set_text(row, "event", profile_event_name(naming->profile, event->index));
	row_set_count(row, "samples", event->whole.samples);
	row_set_count(row, "period", event->whole.period);
	row_set_text(row, "measure",
		     measured_by_period(naming->profile, event->index) ? "period" : "samples");
	storing.frames = row_table(row, "frames");
	for (const struct tree_node *node = top + 1; node < top + top->size; node++) {
		if (!inside_stack)
			store_number(&storing, node->depth - NAMING_ORIGIN, ' ');
		store_frame(&storing, node->label);
		inside_stack = !node->self.samples;
		if (node->self.samples) {
			store_number(&storing, node->self.samples, ' ');
			store_number(&storing, node->self.period, ',');
		}
	}
	if (storing.failed || !storing.text.at)
		return -ENOMEM;
	storing.text.at[storing.text.len - 1] = '\0';
	row_set_text(row, "stacks", storing.text.at);
	return 0;
}

int call_trees_store(const struct naming *naming, struct table *trees)
{
	auto_vec struct named_events events = { 0 };

	if (naming_events(naming, &events) < 0)
		return -ENOMEM;
	vec_for_each(event, &events)
		if (store_event(naming, event, table_add_row(trees)) < 0)
			return -ENOMEM;
	return 0;
}

struct numbers VEC_OF(uint64_t);

/* Reads the numbers of one stack. 0, -ENOMEM or -EBADMSG. */
static int read_numbers(const char **text, struct numbers *numbers)
{
	const char *at = *text;

	numbers->len = 0;
	do {
		uint64_t number = 0;

		if (!isdigit((unsigned char)*at))
			return -EBADMSG;
		for (; isdigit((unsigned char)*at); at++)
			if (__builtin_mul_overflow(number, 10, &number) ||
			    __builtin_add_overflow(number, *at - '0', &number))
				return -EBADMSG;
		if (vec_push(numbers, number) < 0)
			return -ENOMEM;
	} while (*at == ' ' && at++);
	*text = at + (*at == ',');
	return *at == ',' || !*at ? 0 : -EBADMSG;
}

/* Gives the node of the stack that follows the one at @node, or a negative errno. */
static int64_t add_stack(struct call_tree *loaded, int64_t node, const struct numbers *numbers)
{
	struct tree *tree = &loaded->tree;
	uint64_t kept = numbers->at[0];

	if (numbers->len < 4 || kept > (node ? tree->nodes.at[node].depth : 0))
		return -EBADMSG;
	if (kept + numbers->len - 3 > CALL_TREE_DEPTH_LIMIT)
		return -E2BIG;
	while (node && tree->nodes.at[node].depth > kept)
		node = tree->nodes.at[node].parent;
	for (size_t i = 1; i < numbers->len - 2; i++) {
		if (numbers->at[i] >= table_length(loaded->frames))
			return -EBADMSG;
		node = tree_child(tree, node, (uint32_t)numbers->at[i]);
	}
	if (node >= 0)
		weight_add(&tree->nodes.at[node].self,
			   (struct weight){ numbers->at[numbers->len - 2],
					    numbers->at[numbers->len - 1] });
	return node;
}

static uint64_t count_of(const struct row *row, const char *key)
{
	const struct field *field = row_field(row, key);

	return field && field->type == FIELD_COUNT ? field->count : 0;
}

int call_tree_load(struct call_tree *tree, const struct row *row, struct tacho_error *err)
{
	const char *start = row_text(row, "stacks") ?: "";
	auto_vec struct numbers numbers = { 0 };
	int64_t node = TREE_ROOT;

	tree->row = row;
	tree->frames = row_find_table(row, "frames");
	tree->whole = (struct weight){ count_of(row, "samples"), count_of(row, "period") };
	for (const char *text = start; *text && node >= 0;) {
		size_t offset = (size_t)(text - start);

		node = read_numbers(&text, &numbers) ?: add_stack(tree, node, &numbers);
		if (node == -EBADMSG)
			return error_set(err, EBADMSG, "a call tree is damaged at character %zu",
					 offset);
		if (node == -E2BIG)
			return error_set(err, E2BIG, "a stack has more than %d frames",
					 CALL_TREE_DEPTH_LIMIT);
	}
	return node < 0 || tree_finish(&tree->tree) < 0 ? error_no_memory(err) : 0;
}

const char *call_frame_name(const struct row *frame)
{
	static const char *const keys[] = { "symbol", "comm", "wait", "dso" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (row_text(frame, keys[i]))
			return row_text(frame, keys[i]);
	return MODULE_UNKNOWN;
}
