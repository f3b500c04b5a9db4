/* Source beside assembly in a wide window, and above it in a narrow one. */
#include "base/figure.h"
#include "base/text.h"
#include "render/terminal/code_page.h"
#include "render/text/profile/code.h"
#include "render/text/profile/ratios.h"

#define SIDE_BY_SIDE_COLUMNS 120
#define ASSEMBLY_COLUMNS 80
#define ADDRESS_WIDTH 7
#define LINE_WIDTH 5

static bool has_calls(const struct annotation *annotation)
{
	return weight_percent(annotation->cost.calls, annotation->total) >= CALLS_COLUMN_PERCENT;
}

static void draw_cost(struct screen *screen, const struct annotation *annotation,
		      const struct cost *cost)
{
	cell_share(screen, weight_percent(cost->self, annotation->total));
	if (has_calls(annotation))
		cell_share(screen, weight_percent(cost->calls, annotation->total));
}

static struct screen start_headings(const struct code_page *code, enum pane pane, struct area *area,
				    const char *names)
{
	struct area head = area_take(area, 1);
	struct screen screen = terminal_row(&head, 0);
	struct ratio_columns ratios = ratio_columns_for(&code->annotation.kinds);
	enum style style = code->pane == pane ? STYLE_HEADING : STYLE_FAINT;

	screen_printf(&screen, style, "  Self %s", has_calls(&code->annotation) ? " Calls " : "");
	if (pane == PANE_SOURCE)
		cells_ratio_titles(&screen, style, &ratios);
	screen_text(&screen, style, names);
	return screen;
}

static void draw_source(struct code_page *code, struct area area)
{
	const struct annotation *annotation = &code->annotation;
	const struct annotated_line *lines = annotation->lines.at;
	struct scroll *scroll = &code->scrolls[PANE_SOURCE];
	struct screen headings = start_headings(code, PANE_SOURCE, &area, " Line  ");
	size_t end = scroll_fit(scroll, annotation->lines.len, area.rows);

	screen_rest(&headings, code->pane == PANE_SOURCE ? STYLE_HEADING : STYLE_FAINT, FIT_PATH,
		    lines[scroll->cursor].file);
	for (size_t i = scroll->top; i < end; i++) {
		struct screen screen = terminal_row(&area, (int)(i - scroll->top));
		bool new_file = i && lines[i].file != lines[i - 1].file;
		bool follows = !i || (!new_file && lines[i].line == lines[i - 1].line + 1);

		draw_cost(&screen, annotation, &lines[i].cost);
		cells_traits(&screen, &annotation->kinds, &lines[i].cost.traits);
		screen_printf(&screen, STYLE_FAINT, "%*u", LINE_WIDTH, lines[i].line);
		screen_text(&screen, STYLE_ACCENT, follows || !lines[i].text ? "  " : "~ ");
		if (lines[i].text)
			cell_source(&screen, lines[i].has_code ? STYLE_PLAIN : STYLE_FAINT,
				    lines[i].text);
		else
			screen_rest(&screen, STYLE_FAINT, FIT_LEFT, text_basename(lines[i].file));
	}
	terminal_mark(&area, (int)(scroll->cursor - scroll->top), code->pane == PANE_SOURCE);
}

/* The way of the selected jump if there is one, and otherwise the loops. */
static const char *margin_at(const struct code_page *code, size_t row)
{
	const struct annotated_instruction *all = code->annotation.instructions.at;
	size_t from = code->scrolls[PANE_ASSEMBLY].cursor, to = all[from].target_index;

	if (code->pane == PANE_ASSEMBLY && to != ANNOTATION_NONE)
		return bracket_at(row, min_of(from, to), max_of(from, to));

	bool goes_on =
		row + 1 < code->annotation.instructions.len && all[row + 1].loop == all[row].loop;

	return all[row].loop ?
		       bracket_at(all[row].address, all[row].loop, all[row].address + goes_on) :
		       " ";
}

static void draw_assembly(struct code_page *code, struct area area)
{
	const struct annotation *annotation = &code->annotation;
	struct scroll *scroll = &code->scrolls[PANE_ASSEMBLY];
	size_t line = annotation->lines.len ? code->scrolls[PANE_SOURCE].cursor : 0;

	start_headings(code, PANE_ASSEMBLY, &area, "Address   Instruction");

	size_t end = scroll_fit(scroll, annotation->instructions.len, area.rows);

	for (size_t i = scroll->top; i < end; i++) {
		const struct annotated_instruction *instruction = &annotation->instructions.at[i];
		struct screen screen = terminal_row(&area, (int)(i - scroll->top));

		draw_cost(&screen, annotation, &instruction->cost);
		cell_address(&screen, ADDRESS_WIDTH, instruction->address);
		screen_text(&screen, STYLE_GOOD, instruction->line_index == line ? "▌" : " ");
		screen_text(&screen, STYLE_ACCENT, margin_at(code, i));
		screen_space(&screen, 1);
		cell_instruction(&screen, instruction->text ?: "",
				 instruction->callee ? procedure_name(instruction->callee) : NULL);
	}
	if (end && (code->pane == PANE_ASSEMBLY ||
		    annotation->instructions.at[scroll->cursor].line_index == line))
		terminal_mark(&area, (int)(scroll->cursor - scroll->top),
			      code->pane == PANE_ASSEMBLY);
}

static void draw_title(const struct browser *browser, const struct annotation *annotation,
		       struct area area)
{
	struct screen screen = terminal_row(&area, 0);
	const char *name = procedure_name(annotation->procedure);
	char facts[160];

	snprintf(facts, sizeof(facts), " in %.24s: %s self%s%s%s",
		 procedure_library(annotation->procedure),
		 figure_percent(weight_percent(annotation->cost.self, browser->total)).text,
		 has_calls(annotation) ? ", " : "",
		 has_calls(annotation) ?
			 figure_percent(weight_percent(annotation->total, browser->total)).text :
			 "",
		 has_calls(annotation) ? " total" : "");
	screen_space(&screen, 1);
	screen_cell(&screen, STYLE_STRONG, FIT_NAME,
		    min_of(screen_text_width(name),
			   max_of(area.columns - screen_text_width(facts) - 1, 16)),
		    name);
	screen_text(&screen, STYLE_FAINT, facts);
}

static void draw_detail(const struct code_page *code, struct area area)
{
	const struct annotation *annotation = &code->annotation;
	struct screen screen = terminal_row(&area, 0);
	size_t cursor = code->scrolls[code->pane].cursor;

	if (cursor >= annotation->instructions.len && code->pane == PANE_ASSEMBLY)
		return;

	const struct annotated_instruction *instruction =
		code->pane == PANE_ASSEMBLY ? &annotation->instructions.at[cursor] : NULL;
	const struct cost *cost =
		instruction ? &instruction->cost : &annotation->lines.at[cursor].cost;

	screen_printf(&screen, STYLE_PLAIN, " %s of the function's %s samples",
		      figure_count((double)(cost->self.samples + cost->calls.samples)).text,
		      figure_count((double)annotation->total.samples).text);
	if (cost->traits.wait) {
		screen_text(&screen, STYLE_FAINT, ", waiting on ");
		cell_wait(&screen, cost->traits.wait, cost->traits.other_waits);
	} else if (instruction && instruction->inlined) {
		screen_text(&screen, STYLE_FAINT, ", inlined from ");
		screen_rest(&screen, STYLE_PLAIN, FIT_NAME, instruction->inlined);
	} else if (annotation->trouble != CODE_READ && annotation->trouble != CODE_NO_FUNCTION) {
		screen_text(&screen, STYLE_WARNING, "; no instructions: i says why");
	} else if (!annotation->lines.len || !annotation->lines.at[0].text) {
		screen_text(&screen, STYLE_WARNING, "; no source: i says why");
	}
}

void code_draw(struct browser *browser, struct page *page, struct area area)
{
	struct code_page *code = (struct code_page *)page;
	struct area detail = area_take(&area, -1);

	draw_title(browser, &code->annotation, area_take(&area, 1));
	if (code->annotation.lines.len && area.columns >= SIDE_BY_SIDE_COLUMNS) {
		struct area source = area;

		area.columns = min_of(area.columns / 2, ASSEMBLY_COLUMNS);
		area.left = source.columns - area.columns;
		source.columns = area.left - 1;
		draw_source(code, source);
	} else if (code->annotation.lines.len) {
		int rows = code->pane == PANE_SOURCE ? area.rows * 3 / 5 : area.rows / 3;

		draw_source(code, area_take(&area, (int)min_of((size_t)rows,
							       code->annotation.lines.len + 1)));
	}
	draw_assembly(code, area);
	draw_detail(code, detail);
}
