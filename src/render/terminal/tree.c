/* The page of a function's callers, or of its callees: a tree that is unfolded on request. */
#include "base/text.h"
#include "render/terminal/page.h"
#include "render/text/profile/code.h"

#define DEPTH_LIMIT 128
#define OPEN_DEPTH_LIMIT 32
#define OPEN_PERCENT 50.0 /* of the root, from which a branch starts unfolded */
#define BAR_WIDTH 6

struct node {
	const struct procedure *procedure;
	struct location call; /* one of those that lead here, in the caller */
	struct weight total;
	uint64_t path; /* a hash of the procedures from the root on */
	size_t depth;
	bool has_branches;
	bool open;
};

struct tree {
	struct page page;
	const struct procedure *root;
	enum direction direction;
	struct map chosen; /* path -> whether the user left it unfolded */
	struct VEC_OF(struct node) nodes;
	struct scroll scroll;
};

struct growth {
	struct tree *tree;
	const struct hotspots *hotspots;
	struct focus focus;
	const struct procedure *chain[DEPTH_LIMIT];
};

static bool is_open(const struct tree *tree, const struct node *node)
{
	const struct map_entry *choice = map_find(&tree->chosen, node->path);

	if (choice || !node->depth)
		return !choice || choice->number;
	return node->depth < OPEN_DEPTH_LIMIT &&
	       weight_percent(node->total, tree->nodes.at[0].total) >= OPEN_PERCENT;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static int grow(struct growth *growth, struct node node)
{
	struct tree *tree = growth->tree;
	auto_vec struct ranking branches = { 0 };

	node.open = node.has_branches && node.depth + 1 < DEPTH_LIMIT && is_open(tree, &node);
	growth->chain[node.depth] = node.procedure;
	if (vec_push(&tree->nodes, node) < 0 ||
	    (node.open && ranking_neighbours(&branches, growth->hotspots, &growth->focus,
					     tree->direction, growth->chain, node.depth + 1) < 0))
		return -ENOMEM;
	vec_for_each(rank, &branches) {
		struct node branch = {
			.procedure = rank->location.procedure,
			.call = rank->location,
			.total = rank->total,
			.path = hash_u64(node.path + (uintptr_t)rank->location.procedure),
			.depth = node.depth + 1,
			.has_branches = rank->self.samples < rank->total.samples,
		};

		if (grow(growth, branch) < 0)
			return -ENOMEM;
	}
	return 0;
}

static struct node *selected(const struct tree *tree)
{
	return &tree->nodes.at[tree->scroll.cursor];
}

static int load(struct browser *browser, struct page *page)
{
	struct tree *tree = (struct tree *)page;
	struct growth growth = { tree, browser->options.hotspots, page_focus(browser, page) };
	struct node root = { tree->root, .has_branches = true };
	uint64_t held = tree->nodes.len ? selected(tree)->path : 0;

	vec_for_each(stack, &growth.hotspots->stacks)
		if (focus_holds(&growth.focus, stack) &&
		    hotspots_find_frame(growth.hotspots, stack, tree->root, false) >= 0)
			weight_add(&root.total, stack->weight);
	tree->nodes.len = tree->scroll.cursor = 0;
	if (grow(&growth, root) < 0)
		return -ENOMEM;
	vec_for_each(node, &tree->nodes)
		if (node->path == held)
			tree->scroll.cursor = (size_t)(node - tree->nodes.at);
	page->procedure = selected(tree)->procedure;
	return 0;
}

/* @hidden levels of indentation are left out, so that a deep selection keeps its name in view. */
static void draw_node(const struct browser *browser, const struct tree *tree,
		      const struct node *node, size_t hidden, struct screen screen)
{
	int library_width = min_of(screen.width / 5, 32);
	double share = weight_percent(node->total, tree->nodes.at[0].total);

	cell_share(&screen, weight_percent(node->total, browser->total));
	cell_share(&screen, share);
	screen_bar(&screen, STYLE_ACCENT, BAR_WIDTH, share);
	screen_space(&screen,
		     min_of((int)(node->depth - min_of(node->depth, hidden)), screen.width / 3));
	screen_text(&screen, STYLE_ACCENT, node->open ? "- " : node->has_branches ? "+ " : "  ");
	screen_cell(&screen, node->depth ? STYLE_PLAIN : STYLE_STRONG, FIT_NAME,
		    screen.width - screen.column - library_width - 1,
		    procedure_name(node->procedure));
	screen_space(&screen, 1);
	screen_rest(&screen, STYLE_FAINT, FIT_LEFT, procedure_library(node->procedure));
}

static void draw(struct browser *browser, struct page *page, struct area area)
{
	struct tree *tree = (struct tree *)page;
	struct area head = area_take(&area, 2), foot = area_take(&area, -1);
	struct screen title = terminal_row(&head, 0), headings = terminal_row(&head, 1);
	struct screen detail = terminal_row(&foot, 0);
	size_t end = scroll_fit(&tree->scroll, tree->nodes.len, area.rows);
	size_t hidden =
		selected(tree)->depth - min_of(selected(tree)->depth, (size_t)area.columns / 4);

	screen_text(&title, STYLE_FAINT,
		    tree->direction == TO_CALLERS ? " Callers of " : " Callees of ");
	screen_rest(&title, STYLE_STRONG, FIT_NAME, procedure_name(tree->root));
	screen_printf(&headings, STYLE_HEADING, "Of all  Of it %*s Function", BAR_WIDTH + 2, "");
	for (size_t i = tree->scroll.top; i < end; i++)
		draw_node(browser, tree, &tree->nodes.at[i], hidden,
			  terminal_row(&area, (int)(i - tree->scroll.top)));
	terminal_mark(&area, (int)(tree->scroll.cursor - tree->scroll.top), true);
	screen_space(&detail, 1);
	screen_rest(&detail, STYLE_STRONG, FIT_NAME, procedure_name(selected(tree)->procedure));
}

static int fold(struct tree *tree, bool open)
{
	struct map_entry *choice = map_put(&tree->chosen, selected(tree)->path);

	if (!choice)
		return -ENOMEM;
	choice->number = open;
	tree->page.stale = true;
	return 1;
}

static int press(struct browser *browser, struct page *page, int key)
{
	struct tree *tree = (struct tree *)page;
	const struct node *node = selected(tree);
	bool calls_here = tree->direction == TO_CALLERS && node->depth;

	if (key == PRESS_ENTER || key == 'a')
		return code_open(browser, node->procedure, calls_here ? location_line(&node->call) : NULL) ?:
			       1;
	if (key == PRESS_RIGHT || key == '+' || key == '-')
		return fold(tree, key == PRESS_RIGHT || (key == '+' && !node->open));
	if (key == PRESS_LEFT && node->depth && node->open)
		return fold(tree, false);
	if (key == PRESS_LEFT && node->depth) {
		while (selected(tree)->depth >= node->depth)
			tree->scroll.cursor--;
	} else if (!scroll_press(&tree->scroll, tree->nodes.len, key)) {
		return 0;
	}
	page->procedure = selected(tree)->procedure;
	return 1;
}

static bool matches(const struct page *page, size_t row)
{
	return page_matches(page,
			    procedure_name(((const struct tree *)page)->nodes.at[row].procedure));
}

static void find(struct page *page, int step)
{
	struct tree *tree = (struct tree *)page;

	scroll_find(&tree->scroll, tree->nodes.len, step, matches, page);
	page->procedure = selected(tree)->procedure;
}

static void release(struct page *page)
{
	struct tree *tree = (struct tree *)page;

	map_free(&tree->chosen);
	vec_free(&tree->nodes);
}

int tree_open(struct browser *browser, const struct procedure *procedure, enum direction direction)
{
	static const struct page_kind kind = {
		"Right unfold|Enter code|Esc back|c callers|C callees|/ search",
		load,
		draw,
		press,
		find,
		release,
	};
	struct tree *tree = page_push(browser, &kind, sizeof(*tree));

	if (!tree)
		return -ENOMEM;
	tree->root = procedure;
	tree->direction = direction;
	return 0;
}
