/*
 * Trees of calls. Only a fork is indented: a line without a branch continues the line above it,
 * so that deep stacks fit the screen.
 */
#include "analysis/profile/call_tree.h"
#include "base/figure.h"
#include "render/text/profile/profile.h"

#define SHARE_WIDTH 7
#define INDENT_LIMIT 12

/* The tree's own choice is the least of these shares that needs no more lines than this. */
#define LINES_WANTED 45
static const double least_shares[] = { 0.5, 1, 2, 5, 10 };

struct call {
	size_t depth;
	double percent;
	const struct row *frame;
	/* The rest is worked out. */
	size_t parent; /* its index plus 1 */
	size_t children;
	size_t drawn_children;
	bool last; /* among its parent's children */
};

struct calls VEC_OF(struct call);

static void link_calls(struct calls *calls)
{
	for (size_t i = 0; i < calls->len; i++) {
		size_t parent = i;

		while (parent && calls->at[parent - 1].depth >= calls->at[i].depth)
			parent = calls->at[parent - 1].parent;
		calls->at[i].parent = parent;
		if (parent)
			calls->at[parent - 1].children++;
	}
}

/* Whether it has a branch of its own, rather than continuing its parent. */
static bool is_branch(const struct calls *calls, const struct call *call)
{
	return call->parent && calls->at[call->parent - 1].children > 1;
}

static void draw_branches(struct screen *screen, const struct calls *calls, const struct call *call)
{
	const struct call *branches[INDENT_LIMIT];
	size_t count = 0;

	for (const struct call *up = call; up->parent && count < INDENT_LIMIT;
	     up = &calls->at[up->parent - 1])
		if (is_branch(calls, up))
			branches[count++] = up;
	while (count--) {
		const struct call *branch = branches[count];

		if (branch == call)
			screen_text(screen, STYLE_FAINT, branch->last ? "└ " : "├ ");
		else
			screen_text(screen, STYLE_FAINT, branch->last ? "  " : "│ ");
	}
}

static const char *remark_on(const struct row *frame)
{
	if (row_text(frame, "comm"))
		return " (command)";
	if (row_text(frame, "wait"))
		return " (waiting)";
	return row_flag(frame, "inlined") ? " (inlined)" : "";
}

static void draw_call(struct screen *screen, const struct calls *calls, const struct call *call)
{
	const char *name = call_frame_name(call->frame);
	const char *remark = remark_on(call->frame);

	screen_cell(screen, STYLE_STRONG, FIT_RIGHT, SHARE_WIDTH,
		    figure_percent(call->percent).text);
	screen_space(screen, 2);
	draw_branches(screen, calls, call);

	int room = screen->width - screen->column - screen_text_width(remark);

	screen_cell(screen, call->parent ? STYLE_PLAIN : STYLE_STRONG, FIT_NAME,
		    min_of(room, screen_text_width(name)), name);
	screen_text(screen, STYLE_FAINT, remark);
	screen_end_line(screen);
}

static void draw_calls(struct screen *screen, struct calls *calls)
{
	link_calls(calls);
	vec_for_each(call, calls) {
		struct call *parent = call->parent ? &calls->at[call->parent - 1] : NULL;

		call->last = !parent || ++parent->drawn_children == parent->children;
		draw_call(screen, calls, call);
	}
}

static double choose_least(const struct calls *calls)
{
	for (size_t i = 0; i + 1 < ARRAY_SIZE(least_shares); i++) {
		size_t lines = 0;

		vec_for_each(call, calls)
			lines += call->percent >= least_shares[i];
		if (lines <= LINES_WANTED)
			return least_shares[i];
	}
	return least_shares[ARRAY_SIZE(least_shares) - 1];
}

static void draw_section(struct screen *screen, struct calls *calls, const char *title,
			 double least)
{
	char heading[128];
	size_t kept = 0;

	vec_for_each(call, calls)
		if (call->percent >= least || call == calls->at)
			calls->at[kept++] = *call;
	calls->len = kept;
	snprintf(heading, sizeof(heading), least < 1e-6 ? "%s" : "%s, down to %g%%", title, least);
	screen_heading(screen, heading);
	draw_calls(screen, calls);
}

void section_call_tree(struct screen *screen, const struct row *stored, double least_percent)
{
	auto_call_tree struct call_tree tree = { 0 };
	auto_vec struct calls calls = { 0 };
	struct tacho_error err;

	if (call_tree_load(&tree, stored, &err) < 0) {
		screen_heading(screen, "Call tree");
		screen_wrap(screen, STYLE_BAD, 0, err.message);
		return;
	}
	vec_for_each(node, &tree.tree.nodes) {
		double percent = weight_percent(node->total, tree.whole);

		if (node->depth && percent >= (least_percent ?: least_shares[0]))
			vec_push(&calls, (struct call){ node->depth, percent,
							table_row(tree.frames, node->label) });
	}
	if (calls.len)
		draw_section(screen, &calls, "Call tree", least_percent ?: choose_least(&calls));
}

void section_relatives(struct screen *screen, const struct table *table, const char *title,
		       double least_percent)
{
	for (size_t i = 0; i < table_length(table);) {
		auto_vec struct calls calls = { 0 };
		double whole = row_number(table_row(table, i), "percent");
		char heading[96];

		snprintf(heading, sizeof(heading), "%s in %.40s", title,
			 row_text(table_row(table, i), "event") ?: "?");
		do {
			const struct row *row = table_row(table, i);
			double depth = row_number(row, "depth");

			if (depth >= 0 && depth < CALL_TREE_DEPTH_LIMIT)
				vec_push(&calls, (struct call){ (size_t)depth,
								row_number(row, "percent"), row });
		} while (row_number(table_row(table, ++i), "depth") > 0);

		/* A small function's callers are judged against that function. */
		double least = choose_least(&calls);

		while (least > whole / 10 && least > 1e-3)
			least /= 10;
		draw_section(screen, &calls, heading, least_percent ?: least);
	}
}
