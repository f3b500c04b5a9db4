#include "render/terminal/code_page.h"

static size_t row_count(const struct code_page *code)
{
	return code->pane == PANE_SOURCE ? code->annotation.lines.len :
					   code->annotation.instructions.len;
}

static uint64_t heat_of(const struct code_page *code, size_t row)
{
	return cost_period(code->pane == PANE_SOURCE ? &code->annotation.lines.at[row].cost :
						       &code->annotation.instructions.at[row].cost);
}

static bool is_hotter(const struct code_page *code, size_t a, size_t b)
{
	return heat_of(code, a) != heat_of(code, b) ? heat_of(code, a) > heat_of(code, b) : a < b;
}

/* To the hottest row for a @step of 0, and otherwise the next cooler or hotter, round and round. */
static void go_by_heat(struct code_page *code, int step)
{
	size_t *cursor = &code->scrolls[code->pane].cursor;
	size_t next = ANNOTATION_NONE, first = ANNOTATION_NONE;
	bool cooler = step >= 0;

	for (size_t row = 0; row < row_count(code); row++) {
		if (!heat_of(code, row))
			continue;
		if (first == ANNOTATION_NONE || is_hotter(code, row, first) == cooler)
			first = row;
		if (step && row != *cursor && is_hotter(code, *cursor, row) == cooler &&
		    (next == ANNOTATION_NONE || is_hotter(code, row, next) == cooler))
			next = row;
	}
	if (first != ANNOTATION_NONE)
		*cursor = next != ANNOTATION_NONE ? next : first;
}

/* Brings the other pane to the selected line's hottest instruction, or the instruction's line. */
static void follow(struct code_page *code)
{
	const struct annotated_instruction *all = code->annotation.instructions.at, *hottest = NULL;
	size_t *line = &code->scrolls[PANE_SOURCE].cursor;
	size_t *instruction = &code->scrolls[PANE_ASSEMBLY].cursor;

	if (code->pane == PANE_ASSEMBLY) {
		if (*instruction < row_count(code) &&
		    all[*instruction].line_index != ANNOTATION_NONE)
			*line = all[*instruction].line_index;
		return;
	}
	vec_for_each(each, &code->annotation.instructions)
		if (each->line_index == *line &&
		    (!hottest || cost_period(&each->cost) > cost_period(&hottest->cost)))
			hottest = each;
	if (hottest)
		*instruction = (size_t)(hottest - all);
}

static void place_cursors(struct code_page *code)
{
	const struct source_frame *wanted = code->first_line;
	const struct annotation *annotation = &code->annotation;

	code->placed = true;
	code->pane =
		annotation->lines.len && annotation->lines.at[0].text ? PANE_SOURCE : PANE_ASSEMBLY;
	go_by_heat(code, 0);
	follow(code);
	vec_for_each(line, &annotation->lines) {
		if (wanted && line->file == wanted->file && line->line == wanted->line) {
			code->pane = PANE_SOURCE;
			code->scrolls[PANE_SOURCE].cursor = (size_t)(line - annotation->lines.at);
			follow(code);
		}
	}
}

static int load(struct browser *browser, struct page *page)
{
	struct code_page *code = (struct code_page *)page;
	struct focus focus = page_focus(browser, page);

	if (code->annotation.syntax != browser->options.syntax) {
		annotation_free(&code->annotation);
		code->annotation = (struct annotation){ page->procedure, browser->options.syntax };
	}
	if (annotation_update(&code->annotation, browser->options.hotspots, &focus) < 0)
		return -ENOMEM;
	annotation_add_notes(&code->annotation, browser->notes);
	if (!code->placed)
		place_cursors(code);
	return 0;
}

static int enter(struct browser *browser, struct code_page *code)
{
	size_t *cursor = &code->scrolls[PANE_ASSEMBLY].cursor;

	if (code->pane == PANE_SOURCE || *cursor >= row_count(code)) {
		code->pane = PANE_ASSEMBLY;
		return 0;
	}

	const struct annotated_instruction *instruction =
		&code->annotation.instructions.at[*cursor];

	if (instruction->callee)
		return code_open(browser, instruction->callee, NULL);
	if (instruction->target_index != ANNOTATION_NONE)
		*cursor = instruction->target_index;
	else
		browser->message = "Enter follows a direct jump or call.";
	return 0;
}

static int press(struct browser *browser, struct page *page, int key)
{
	struct code_page *code = (struct code_page *)page;
	bool has_source = code->annotation.lines.len;

	if (key == PRESS_ENTER || key == PRESS_RIGHT) {
		if (enter(browser, code) < 0)
			return -ENOMEM;
	} else if (key == PRESS_LEFT && code->pane == PANE_ASSEMBLY && has_source) {
		code->pane = PANE_SOURCE;
		return 1;
	} else if (key == 's' && has_source) {
		code->pane = code->pane == PANE_SOURCE ? PANE_ASSEMBLY : PANE_SOURCE;
		return 1;
	} else if (key == '\t' || key == PRESS_BACK_TAB || key == 'H' || key == 'a') {
		go_by_heat(code, (key == '\t') - (key == PRESS_BACK_TAB));
	} else if (key == 'M') {
		browser->options.syntax =
			browser->options.syntax == SYNTAX_ATT ? SYNTAX_INTEL : SYNTAX_ATT;
		for (struct page *each = page; each; each = each->below)
			each->stale = true;
	} else if (!scroll_press(&code->scrolls[code->pane], row_count(code), key)) {
		return 0;
	}
	follow(code);
	return 1;
}

static bool matches(const struct page *page, size_t row)
{
	const struct code_page *code = (const struct code_page *)page;

	if (code->pane == PANE_SOURCE)
		return page_matches(page, code->annotation.lines.at[row].text);

	const struct annotated_instruction *instruction = &code->annotation.instructions.at[row];

	return page_matches(page, instruction->text) ||
	       (instruction->callee && page_matches(page, procedure_name(instruction->callee)));
}

static void find(struct page *page, int step)
{
	struct code_page *code = (struct code_page *)page;

	scroll_find(&code->scrolls[code->pane], row_count(code), step, matches, page);
	follow(code);
}

static void release(struct page *page)
{
	annotation_free(&((struct code_page *)page)->annotation);
}

int code_open(struct browser *browser, const struct procedure *procedure,
	      const struct source_frame *line)
{
	static const struct page_kind kind = {
		"Tab next hot|Enter open|Esc back|s pane|c callers|/ search|M syntax",
		load,
		code_draw,
		press,
		find,
		release,
	};
	struct code_page *code = page_push(browser, &kind, sizeof(*code));

	if (!code)
		return -ENOMEM;
	code->page.procedure = procedure;
	code->annotation = (struct annotation){ procedure, browser->options.syntax };
	code->first_line = line;
	return 0;
}
