/* The page of functions, lines, libraries or threads. */
#include "base/clock.h"
#include "base/figure.h"
#include "base/text.h"
#include "render/terminal/page.h"
#include "render/text/profile/code.h"
#include "render/text/profile/ratios.h"

#define SAMPLES_WIDTH 9
#define WIDE 110

struct list {
	struct page page;
	enum grouping grouping;
	const char *library; /* that it is limited to, or NULL */
	bool by_total;
	struct ranking rows;
	struct trait_kinds kinds;
	bool of_waits;
	struct scroll scroll;
};

static const char *const tabs[GROUPING_COUNT] = { "Functions", "Lines", "Libraries", "Threads" };

static const struct rank *selected(const struct list *list)
{
	return list->scroll.cursor < list->rows.len ? &list->rows.at[list->scroll.cursor] : NULL;
}

static bool shows_code(const struct list *list)
{
	return list->grouping == BY_FUNCTION || list->grouping == BY_LINE;
}

static bool shows_total(const struct browser *browser, const struct list *list)
{
	return browser->options.hotspots->has_stacks &&
	       (list->grouping == BY_FUNCTION || list->grouping == BY_LIBRARY);
}

static const struct source_frame *line_of(const struct list *list, const struct rank *rank)
{
	return list->grouping == BY_LINE ? location_line(&rank->location) : NULL;
}

static const char *text_of(const struct browser *browser, const struct source_frame *line)
{
	return line ? symbols_line_text(browser->options.hotspots->symbols, line->file,
					line->line) :
		      NULL;
}

static bool is_listed(const struct browser *browser, const struct list *list,
		      const struct rank *rank)
{
	const struct procedure *procedure = rank->location.procedure;
	const struct source_frame *line = line_of(list, rank);
	const struct page *page = &list->page;

	if (list->grouping == BY_THREAD)
		return page_matches(page, rank->thread->name);
	if (list->library && procedure_library(procedure) != list->library)
		return false;
	return page_matches(page, procedure_library(procedure)) ||
	       (shows_code(list) && page_matches(page, procedure_name(procedure))) ||
	       (line && (page_matches(page, text_basename(line->file)) ||
			 page_matches(page, text_of(browser, line))));
}

static void note_selection(struct list *list)
{
	list->page.procedure =
		selected(list) && shows_code(list) ? selected(list)->location.procedure : NULL;
}

/* The cursor stays with its row as the order changes, except at the top. */
static int load(struct browser *browser, struct page *page)
{
	struct list *list = (struct list *)page;
	struct focus focus = page_focus(browser, page);
	struct rank_key held = list->scroll.cursor && selected(list) ? selected(list)->key :
								       (struct rank_key){ 0 };
	size_t kept = 0;

	if (ranking_make(&list->rows, browser->options.hotspots, &focus, list->grouping) < 0)
		return -ENOMEM;
	list->kinds = *hotspots_kinds(browser->options.hotspots, focus.event);
	list->of_waits = list->rows.len && list->rows.at[0].traits.wait;
	if (list->by_total)
		ranking_sort_by_total(&list->rows);
	list->scroll.cursor = 0;
	vec_for_each(rank, &list->rows) {
		if (!is_listed(browser, list, rank))
			continue;
		if (rank->key.object == held.object && rank->key.line == held.line)
			list->scroll.cursor = kept;
		list->rows.at[kept++] = *rank;
	}
	list->rows.len = kept;
	note_selection(list);
	return 0;
}

static void draw_tabs(const struct list *list, struct area area)
{
	struct screen screen = terminal_row(&area, 0);
	const struct thread *thread = list->page.thread;

	for (int tab = 0; tab < GROUPING_COUNT; tab++) {
		bool current = tab == (int)list->grouping;

		screen_printf(&screen, current ? STYLE_STRONG : STYLE_FAINT, "%c%d %s%c",
			      current ? '[' : ' ', tab + 1, tabs[tab], current ? ']' : ' ');
	}
	if (thread)
		screen_printf(&screen, STYLE_WARNING, " %s/%d", thread->name, thread->tid);
	if (list->library)
		screen_printf(&screen, STYLE_WARNING, " in %s", list->library);
	if (list->page.search[0])
		screen_printf(&screen, STYLE_WARNING, " /%s", list->page.search);
}

struct columns {
	int bar, name, last;
};

static struct columns lay_out(const struct browser *browser, const struct list *list, int width)
{
	int ratios = (int)list->kinds.ratio_count * RATIO_WIDTH;
	int bar = width >= WIDE ? 16 : list->grouping == BY_LINE || ratios ? 0 : 6;
	int rest = width - SHARE_WIDTH * (1 + shows_total(browser, list)) - SAMPLES_WIDTH - 1 -
		   ratios - (bar ? bar + 1 : 0);
	int last = list->of_waits	     ? rest / 2 :
		   list->grouping == BY_LINE ? rest * 2 / 3 :
					       min_of(rest / 3, 32);

	return (struct columns){ bar, rest - last - 1, last };
}

static void draw_headings(const struct browser *browser, const struct list *list, struct area area)
{
	static const char *const names[GROUPING_COUNT][2] = { { "Function", "Library" },
							      { "Line", "Source" },
							      { "Library" },
							      { "Thread", "PID/TID" } };
	struct columns columns = lay_out(browser, list, area.columns);
	struct screen screen = terminal_row(&area, 0);
	struct ratio_columns ratios = ratio_columns_for(&list->kinds);
	bool has_total = shows_total(browser, list);

	screen_printf(&screen, STYLE_HEADING, "%6s ",
		      has_total && !list->by_total ? "*Self" : "Self");
	if (has_total)
		screen_printf(&screen, STYLE_HEADING, "%6s ", list->by_total ? "*Total" : "Total");
	screen_cell(&screen, STYLE_HEADING, FIT_RIGHT, SAMPLES_WIDTH,
		    list->of_waits ? "Time" : "Samples");
	cells_ratio_titles(&screen, STYLE_HEADING, &ratios);
	screen_printf(&screen, STYLE_HEADING, " %*s%-*s %s", columns.bar ? columns.bar + 1 : 0, "",
		      columns.name, names[list->grouping][0],
		      list->of_waits	       ? "Waiting on" :
		      names[list->grouping][1] ?:
						 "");
}

static void draw_names(const struct browser *browser, const struct list *list,
		       const struct rank *rank, struct screen *screen, int width)
{
	const struct procedure *procedure = rank->location.procedure;
	const struct source_frame *line = line_of(list, rank);

	if (line)
		cell_place(screen, STYLE_PLAIN, width, text_basename(line->file), line->line);
	else
		screen_cell(screen, STYLE_PLAIN, FIT_NAME, width,
			    list->grouping == BY_THREAD	 ? rank->thread->name :
			    list->grouping == BY_LIBRARY ? procedure_library(procedure) :
							   procedure_name(procedure));
	screen_space(screen, 1);
	if (rank->traits.wait)
		cell_wait(screen, rank->traits.wait, rank->traits.other_waits);
	else if (list->grouping == BY_THREAD)
		screen_printf(screen, STYLE_FAINT, "%d/%d", rank->thread->pid, rank->thread->tid);
	else if (text_of(browser, line))
		cell_source(screen, STYLE_PLAIN, text_of(browser, line));
	else if (shows_code(list))
		screen_rest(screen, STYLE_FAINT, FIT_NAME,
			    line ? procedure_name(procedure) : procedure_library(procedure));
}

static void draw_row(const struct browser *browser, const struct list *list,
		     const struct rank *rank, struct screen screen)
{
	struct columns columns = lay_out(browser, list, screen.width);
	double self = weight_percent(rank->self, browser->total);
	double total = weight_percent(rank->total, browser->total);
	struct figure amount = list->of_waits ? figure_seconds(ns_to_seconds(rank->self.period)) :
						figure_count((double)rank->self.samples);

	cell_share(&screen, self);
	if (shows_total(browser, list))
		cell_share(&screen, total);
	screen_cell(&screen, STYLE_FAINT, FIT_RIGHT, SAMPLES_WIDTH,
		    rank->self.samples ? amount.text : NULL);
	cells_traits(&screen, &list->kinds, &rank->traits);
	screen_space(&screen, 1);
	if (columns.bar)
		screen_bar(&screen, STYLE_ACCENT, columns.bar, list->by_total ? total : self);
	draw_names(browser, list, rank, &screen, columns.name);
}

/* What the columns had no room for. */
static void draw_detail(const struct list *list, struct area area)
{
	const struct rank *rank = selected(list);
	struct screen screen = terminal_row(&area, 0);

	if (!rank || !shows_code(list))
		return;

	const struct source_frame *line = line_of(list, rank);
	const char *name = procedure_name(rank->location.procedure);

	screen_space(&screen, 1);
	if (line) {
		screen_cell(&screen, STYLE_STRONG, FIT_NAME,
			    min_of(screen_text_width(name), area.columns / 2), name);
		screen_space(&screen, 2);
		cell_place(&screen, STYLE_FAINT, screen.width - screen.column, line->file,
			   line->line);
	} else {
		screen_rest(&screen, STYLE_STRONG, FIT_NAME, name);
	}
}

static void draw(struct browser *browser, struct page *page, struct area area)
{
	struct list *list = (struct list *)page;

	draw_tabs(list, area_take(&area, 1));
	draw_headings(browser, list, area_take(&area, 1));
	draw_detail(list, area_take(&area, -1));

	size_t end = scroll_fit(&list->scroll, list->rows.len, area.rows);
	struct screen first = terminal_row(&area, 0);

	for (size_t i = list->scroll.top; i < end; i++)
		draw_row(browser, list, &list->rows.at[i],
			 terminal_row(&area, (int)(i - list->scroll.top)));
	if (list->rows.len)
		terminal_mark(&area, (int)(list->scroll.cursor - list->scroll.top), true);
	else
		screen_text(&first, STYLE_FAINT,
			    page->search[0] ? "  Nothing matches." : "  No samples.");
}

static int drill(struct browser *browser, const struct list *list, const struct rank *rank)
{
	const struct procedure *procedure = rank->location.procedure;

	if (list->grouping == BY_THREAD)
		return list_open(browser, BY_FUNCTION, rank->thread, NULL);
	if (list->grouping == BY_LIBRARY)
		return list_open(browser, BY_FUNCTION, list->page.thread,
				 procedure_library(procedure));
	return code_open(browser, procedure, line_of(list, rank));
}

static int press(struct browser *browser, struct page *page, int key)
{
	struct list *list = (struct list *)page;

	if (scroll_press(&list->scroll, list->rows.len, key)) {
		note_selection(list);
	} else if ((key == PRESS_ENTER || key == PRESS_RIGHT) && selected(list)) {
		return drill(browser, list, selected(list)) ?: 1;
	} else if (key >= '1' && key < '1' + GROUPING_COUNT) {
		list->grouping = (enum grouping)(key - '1');
		list->scroll.cursor = 0;
		page->search[0] = '\0';
		page->stale = true;
	} else if (key == 's' && shows_total(browser, list)) {
		list->by_total = !list->by_total;
		page->stale = true;
	} else {
		return 0;
	}
	return 1;
}

static void release(struct page *page)
{
	vec_free(&((struct list *)page)->rows);
}

int list_open(struct browser *browser, enum grouping grouping, const struct thread *thread,
	      const char *library)
{
	static const struct page_kind kind = {
		"Enter open|c callers|C callees|/ search|e event|s sort|Esc back",
		load,
		draw,
		press,
		NULL,
		release,
	};
	struct list *list = page_push(browser, &kind, sizeof(*list));

	if (!list)
		return -ENOMEM;
	list->page.thread = thread;
	list->grouping = grouping;
	list->library = library;
	list->by_total = browser->options.by_total;
	return 0;
}
