/* The top-down tree; and, for many of them, a stacked bar each. */
#include <math.h>

#include "base/figure.h"
#include "base/text.h"
#include "render/text/views.h"
#include "render/topdown_rows.h"

#define NAME_WIDTH 42
#define BAR_WIDTH 14
#define DEEPEST_INDENT 8
#define MOST_TREES 2
#define LABEL_WIDTH 9
#define SHARE_WIDTH 6
#define STACK_WIDTH 24
#define NARROWEST_STACK 10
#define MUX_WIDTH 5
#define VERDICT_WIDTH 16
#define SHOWN_CODE 5

static const struct slice {
	const char *key, *title, *block;
	enum style style;
} slices[] = {
	{ "retiring", "Retire", "█", STYLE_GOOD },
	{ "bad_speculation", "Spec", "▓", STYLE_BAD },
	{ "frontend_bound", "Front", "▒", STYLE_ACCENT },
	{ "backend_bound", "Back", "░", STYLE_WARNING },
};

static void draw_method(struct screen *screen, const struct result *result, const char *pmu)
{
	const struct table *methods = result_find_table(result, "method");
	const struct row *method =
		pmu ? table_find_row(methods, "pmu", pmu) : table_row(methods, 0);
	const char *tables = row_text(method, "tables") ?: "built-in";
	const char *name = pmu || table_length(methods) == 1 ? row_text(method, "core_name") : NULL;
	double time = row_number(method, "time_percent");
	char title[256], share[64] = "";

	name = name ?: row_text(method, "cpu_id");
	if (!isnan(time))
		snprintf(share, sizeof(share), "; %.0f%% of the time", time);
	snprintf(title, sizeof(title), "Top-down: %s, SMT %s, %s%s", name ?: "unknown CPU",
		 row_flag(method, "smt") ? "on" : "off",
		 text_equal(tables, "intel") ? "Intel's tables" :
		 text_equal(tables, "linux") ? "Linux's tables" :
					       "built-in model",
		 share);
	screen_heading(screen, title);
}

/* A vendor's description runs on for a page. */
static void draw_description(struct screen *screen, int indent, const char *text)
{
	const char *end = text ? strstr(text, ". ") : NULL;
	char sentence[400];

	if (!text || !*text)
		return;
	text_copy(sentence,
		  end ? min_of((size_t)(end - text) + 2, sizeof(sentence)) : sizeof(sentence),
		  text);
	screen_space(screen, indent);
	screen_wrap(screen, STYLE_FAINT, indent, sentence);
}

static void draw_node(struct screen *screen, const struct row *row,
		      const struct render_options *options)
{
	int indent = 2 * (int)fmin(fmax(row_number(row, "level"), 1), DEEPEST_INDENT);
	bool over = row_flag(row, "over_threshold"), bottleneck = row_flag(row, "bottleneck");
	enum style style = bottleneck ? STYLE_BAD : over ? STYLE_WARNING : STYLE_PLAIN;
	double running = row_number(row, "running_percent");

	screen_cell(screen, style, FIT_LEFT, indent, over ? "!" : "");
	screen_cell(screen, style, FIT_LEFT, NAME_WIDTH - indent, row_text(row, "node"));
	screen_cell(screen, style, FIT_RIGHT, 7,
		    row_number(row, "raw_percent") > 100 ?
			    ">100%" :
			    figure_percent(row_number(row, "percent")).text);
	screen_text(screen, STYLE_PLAIN, row_quality(row) == QUALITY_ESTIMATED ? "~" : " ");
	if (running >= 0)
		screen_printf(screen, STYLE_FAINT, "%5.*f%%", running < 9.95, running);
	screen_move_to(screen, NAME_WIDTH + 16);
	screen_bar(screen, style, BAR_WIDTH, row_number(row, "percent"));
	screen_text(screen, style, bottleneck ? "<==" : "");
	screen_end_line(screen);
	if (over && !options->no_descriptions)
		draw_description(screen, indent + 2, row_text(row, "description"));
}

static void draw_tree(struct screen *screen, const struct result *result,
		      const struct row_span *tree, const struct render_options *options)
{
	const struct row *first = table_row(tree->table, tree->first);
	size_t hidden = 0, estimated = 0;

	draw_method(screen, result, row_text(first, "pmu"));
	line_cgroup(screen, tree->table, tree->first);
	screen_space(screen, 2);
	if (row_field(first, "time"))
		screen_printf(screen, STYLE_STRONG, "%.3f s ", row_number(first, "time"));
	screen_cell(screen, STYLE_STRONG, FIT_LEFT, max_of(NAME_WIDTH - screen->column, 0),
		    count_row_place(first).text);
	screen_text(screen, STYLE_FAINT, "  Share    MUX");
	screen_end_line(screen);
	for (size_t i = tree->first; i < tree->end; i++) {
		const struct row *row = table_row(tree->table, i);
		bool shown = topdown_row_shown(row, options);

		if (shown)
			draw_node(screen, row, options);
		hidden += !shown;
		estimated += shown && row_quality(row) == QUALITY_ESTIMATED;
	}
	if (options->no_descriptions)
		return;
	screen_text(screen, STYLE_FAINT,
		    "  ! over its threshold   <== the bottleneck   MUX: time on the counters");
	screen_end_line(screen);
	if (estimated) {
		screen_text(screen, STYLE_FAINT,
			    "  ~ estimated: from several runs, or without the core's other thread");
		screen_end_line(screen);
	}
	if (hidden) {
		screen_printf(screen, STYLE_FAINT, "  -v shows %zu more", hidden);
		screen_end_line(screen);
	}
}

static double share_of(const struct row_span *tree, const struct slice *slice)
{
	return row_number(topdown_find_row(tree, "key", slice->key), "percent");
}

static void draw_stack(struct screen *screen, const struct row_span *tree, int width)
{
	int start = screen->column;
	double sum = 0;

	for (const struct slice *slice = slices; slice < slices + ARRAY_SIZE(slices); slice++) {
		char blocks[STACK_WIDTH * sizeof("█")] = "", *end = blocks;

		sum = fmin(sum + fmax(share_of(tree, slice), 0), 100);
		for (long at = screen->column - start; at < lround(sum / 100 * width); at++)
			end = stpcpy(end, slice->block);
		screen_text(screen, slice->style, blocks);
	}
	screen_move_to(screen, start + width + 1);
}

static void draw_labels(struct screen *screen, const struct row *row, bool titles)
{
	struct place_name place = topdown_row_place(row);
	enum style style = titles ? STYLE_FAINT : STYLE_PLAIN;

	if (row_field(row, "time")) {
		screen_cell(screen, style, FIT_RIGHT, LABEL_WIDTH - 1,
			    titles ? "Time" : figure_fixed(row_number(row, "time"), 3).text);
		screen_space(screen, 1);
	}
	if (count_row_place(row).text[0]) {
		screen_cell(screen, style, FIT_PATH, row_field(row, "comm") ? 22 : 11,
			    titles ? "" : place.text);
		screen_space(screen, 1);
	} else if (row_text(row, "pmu")) {
		screen_cell(screen, style, FIT_LEFT, LABEL_WIDTH,
			    titles ? "" : row_text(row, "pmu"));
	}
}

/* After long labels, a terminal has room for the shares or for their bar, and gets the bar. */
static size_t shown_shares(const struct screen *screen)
{
	int needed =
		(int)ARRAY_SIZE(slices) * SHARE_WIDTH + MUX_WIDTH + NARROWEST_STACK + VERDICT_WIDTH;

	return screen->terminal && screen->column + needed >= screen->width ? 0 :
									      ARRAY_SIZE(slices);
}

static void draw_titles(struct screen *screen, const struct row *row)
{
	draw_labels(screen, row, true);
	for (size_t i = 0, count = shown_shares(screen); i < count; i++)
		screen_cell(screen, slices[i].style, FIT_RIGHT, SHARE_WIDTH, slices[i].title);
	screen_text(screen, STYLE_FAINT, "  MUX  ");
	for (size_t i = 0; screen->terminal && i < ARRAY_SIZE(slices); i++)
		screen_printf(screen, slices[i].style, "%s%.2s ", slices[i].block, slices[i].title);
	screen_end_line(screen);
}

static void draw_line(struct screen *screen, const struct row_span *tree)
{
	const struct row *first = table_row(tree->table, tree->first);
	const char *bottleneck = NULL;

	for (size_t i = tree->first; i < tree->end; i++)
		if (row_flag(table_row(tree->table, i), "bottleneck"))
			bottleneck = row_text(table_row(tree->table, i), "node");
	line_cgroup(screen, tree->table, tree->first);
	draw_labels(screen, first, false);
	for (size_t i = 0, count = shown_shares(screen); i < count; i++)
		screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, SHARE_WIDTH,
			    figure_fixed(share_of(tree, &slices[i]), 1).text);
	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, MUX_WIDTH,
		    figure_fixed(row_number(first, "running_percent"), 0).text);
	screen_space(screen, 2);
	if (screen->terminal)
		draw_stack(screen, tree,
			   min_of(screen->width - screen->column - VERDICT_WIDTH, STACK_WIDTH));
	screen_rest(screen, STYLE_STRONG, FIT_LEFT, bottleneck);
	screen_end_line(screen);
}

static void draw_stalls(struct screen *screen, const struct result *result, bool continued)
{
	const struct table *metrics = result_find_table(result, "metrics");

	if (table_length(metrics) && !continued)
		draw_method(screen, result, NULL);
	for (size_t i = 0; i < table_length(metrics); i++) {
		const struct row *row = table_row(metrics, i);

		line_cgroup(screen, metrics, i);
		screen_space(screen, 2);
		draw_labels(screen, row, false);
		screen_cell(screen, STYLE_PLAIN, FIT_LEFT, 30, row_text(row, "name"));
		screen_cell(screen, STYLE_STRONG, FIT_RIGHT, 8,
			    figure_fixed(row_number(row, "value"), 2).text);
		screen_space(screen, 1);
		screen_rest(screen, STYLE_PLAIN, FIT_LEFT, row_text(row, "unit"));
		screen_end_line(screen);
	}
}

void section_topdown(struct screen *screen, const struct result *result,
		     const struct render_options *options)
{
	const struct row *first = table_row(result_find_table(result, "topdown"), 0);
	size_t count = 0;

	for (struct row_span tree = { 0 }; topdown_next_tree(result, &tree);)
		count++;

	bool lines = !options->verbose && (count > MOST_TREES || row_field(first, "time"));

	if (lines && !options->continued) {
		draw_method(screen, result, NULL);
		draw_titles(screen, first);
	}
	for (struct row_span tree = { 0 }; topdown_next_tree(result, &tree);) {
		if (lines)
			draw_line(screen, &tree);
		else
			draw_tree(screen, result, &tree, options);
	}
}

static void draw_located(struct screen *screen, const struct result *result)
{
	const struct row *located = row_find_child(result_top(result), "located");
	const char *event = row_text(table_row(result_find_table(result, "profile"), 0), "event");
	char title[256];

	if (!event)
		return;
	snprintf(title, sizeof(title), "Functions by %.60s", row_text(located, "event") ?: event);
	section_hot_functions(screen, result, title, event, SHOWN_CODE);
	snprintf(title, sizeof(title), "Lines behind %.60s", row_text(located, "node") ?: event);
	section_hot_lines(screen, result, title, event, SHOWN_CODE);
}

void view_topdown(struct screen *screen, const struct result *result,
		  const struct render_options *options)
{
	const struct row *run = row_find_child(result_top(result), "run");

	section_run(screen, result);
	if (row_number(run, "runs") > 1) {
		screen_printf(screen, STYLE_FAINT, "Measured in %.0f runs.",
			      row_number(run, "runs"));
		screen_end_line(screen);
	}
	section_topdown(screen, result, options);
	draw_stalls(screen, result, options->continued);
	draw_located(screen, result);
	section_findings(screen, result, 0);
	section_notes(screen, result);
}
