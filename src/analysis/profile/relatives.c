#include "analysis/profile/relatives.h"

#include "analysis/profile/call_tree.h"
#include "base/error.h"
#include "base/intern.h"
#include "base/nearest.h"
#include "base/text.h"

#define FUNCTIONS_WITH_CALLERS 5
#define THEIR_LEAST_PERCENT 1.0

/* What is known of each frame of the tree. */
enum frame_flag {
	FRAME_WANTED = 1,
	FRAME_INLINED = 2,
	FRAME_COMMAND = 4,
};

struct search {
	const struct tree_node *nodes;
	uint8_t *flags;
	struct tree found;
};

static void search_free(struct search *search)
{
	free(search->flags);
	tree_free(&search->found);
}

static int flag_frames(struct search *search, const struct table *frames, const char *symbol)
{
	search->flags = calloc(table_length(frames) + 1, 1);
	for (size_t i = 0; search->flags && i < table_length(frames); i++) {
		const struct row *frame = table_row(frames, i);
		const char *name = row_text(frame, "symbol");

		search->flags[i] = (name && text_equal(name, symbol) ? FRAME_WANTED : 0) |
				   (row_flag(frame, "inlined") ? FRAME_INLINED : 0) |
				   (row_text(frame, "comm") ? FRAME_COMMAND : 0);
	}
	return search->flags ? 0 : -ENOMEM;
}

static int add_callers(struct search *search, const struct tree_node *node, struct weight weight)
{
	int64_t found = TREE_ROOT;

	if (!weight.samples)
		return 0;
	for (; node->depth && !(search->flags[node->label] & FRAME_COMMAND);
	     node = &search->nodes[node->parent])
		found = tree_child(&search->found, found, node->label);
	if (found > 0)
		weight_add(&search->found.nodes.at[found].self, weight);
	return found < 0 ? -ENOMEM : 0;
}

static int add_callees(struct search *search, const struct tree_node *top)
{
	auto_free int64_t *copies = calloc(top->size, sizeof(*copies));

	for (size_t i = 0; copies && i < top->size; i++) {
		int64_t parent = i ? copies[&search->nodes[top[i].parent] - top] : TREE_ROOT;

		copies[i] = tree_child(&search->found, parent, top[i].label);
		if (copies[i] < 0)
			return -ENOMEM;
		weight_add(&search->found.nodes.at[copies[i]].self, top[i].self);
	}
	return copies ? 0 : -ENOMEM;
}

/* A function's own code includes what is inlined into it. */
static struct weight own_weight(const struct search *search, const struct tree_node *top)
{
	struct weight weight = top->self;

	for (const struct tree_node *node = top + 1; node < top + top->size;) {
		bool inlined = search->flags[node->label] & FRAME_INLINED;

		if (inlined)
			weight_add(&weight, node->self);
		node += inlined ? 1 : node->size;
	}
	return weight;
}

/* A sample counts once, at the outermost call of a recursion. */
static int search_tree(struct search *search, enum relation relation, bool self_only)
{
	const struct tree_node *end = search->nodes + search->nodes->size;
	int status = 0;

	for (const struct tree_node *node = search->nodes + 1; status == 0 && node < end; node++) {
		if (!(search->flags[node->label] & FRAME_WANTED))
			continue;
		if (relation == RELATION_CALLEES)
			status = add_callees(search, node);
		else
			status = add_callers(search, node,
					     self_only ? own_weight(search, node) : node->total);
		if (!self_only)
			node += node->size - 1;
	}
	return status < 0 ? status : tree_finish(&search->found);
}

/* With @self_only, the callers of its own code alone. 1, 0 if no stack holds it, or -ENOMEM. */
static int add_rows(const struct call_tree *tree, const char *symbol, enum relation relation,
		    bool self_only, double percent_limit, struct table *table)
{
	auto_call(search_free) struct search search = { tree->tree.nodes.at };

	if (flag_frames(&search, tree->frames, symbol) < 0 ||
	    search_tree(&search, relation, self_only) < 0)
		return -ENOMEM;

	const struct tree_node *root = search.found.nodes.at;

	for (const struct tree_node *node = root + 1; node < root + root->size; node++) {
		double percent = weight_percent(node->total, tree->whole);

		if (node->depth > 1 && percent < percent_limit)
			continue;

		struct row *row = table_add_row(table);

		row_set_text(row, "event", row_text(tree->row, "event"));
		row_set_integer(row, "depth", node->depth - 1);
		row_copy(row, table_row(tree->frames, node->label));
		row_set_count(row, "samples", node->total.samples);
		row_set_count(row, "period", node->total.period);
		row_set_real(row, "percent", percent);
	}
	return root->size > 1;
}

static int refuse_function(const struct table *trees, const char *symbol, struct tacho_error *err)
{
	struct nearest nearest = { .typed = symbol };

	for (size_t i = 0; i < table_length(trees); i++) {
		const struct table *frames = row_find_table(table_row(trees, i), "frames");

		for (size_t j = 0; j < table_length(frames); j++)
			if (row_text(table_row(frames, j), "symbol"))
				nearest_offer(&nearest, row_text(table_row(frames, j), "symbol"));
	}
	error_describe(err, ENOENT, "no stack holds the function '%s'", symbol);
	nearest_remedy(&nearest, "", "'tacho report --children' lists the functions", err);
	return -ENOENT;
}

int relatives_add(struct result *result, const char *symbol, enum relation relation,
		  double percent_limit, struct tacho_error *err)
{
	const struct table *trees = result_find_table(result, "call_trees");
	struct table *table =
		result_table(result, relation == RELATION_CALLERS ? "callers" : "callees");
	int found = 0;

	for (size_t i = 0; i < table_length(trees); i++) {
		auto_call_tree struct call_tree tree = { 0 };
		int status = call_tree_load(&tree, table_row(trees, i), err);

		if (status < 0)
			return status;
		status = add_rows(&tree, symbol, relation, false, percent_limit, table);
		if (status < 0)
			return error_no_memory(err);
		found += status;
	}
	return found ? 0 : refuse_function(trees, symbol, err);
}

int relatives_add_for_hottest(struct result *result, double percent_limit, struct tacho_error *err)
{
	const struct row *stored = table_row(result_find_table(result, "call_trees"), 0);
	const struct table *rows = result_find_table(result, "profile");
	auto_call_tree struct call_tree tree = { 0 };
	auto_call(intern_free) struct intern shown = { 0 };
	int status = call_tree_load(&tree, stored, err);

	for (size_t i = 0; status == 0 && stored && i < table_length(rows); i++) {
		const char *symbol = row_text(table_row(rows, i), "symbol");
		size_t count = shown.items.len;

		if (!symbol || count == FUNCTIONS_WITH_CALLERS ||
		    row_number(table_row(rows, i), "percent") < THEIR_LEAST_PERCENT)
			continue;
		if (!intern_string(&shown, symbol) ||
		    (shown.items.len > count &&
		     add_rows(&tree, symbol, RELATION_CALLERS, true, percent_limit,
			      result_table(result, "callers")) < 0))
			return error_no_memory(err);
	}
	return status;
}
