/*
 * For each function its hot source lines, then its hot instructions with their lines beside them.
 */
#include <math.h>

#include "base/figure.h"
#include "base/text.h"
#include "render/text/profile/code.h"
#include "render/text/profile/ratios.h"
#include "render/text/views.h"
#include "result/compare.h"

#define DEFAULT_FUNCTIONS 3
#define SHORT_LISTING 40 /* rows that are shown whole */
#define NOTABLE_PERCENT 1.5
#define CONTEXT_ROWS 3
#define ADDRESS_WIDTH 7
#define LINE_WIDTH 5
#define NARROW_INSTRUCTION_WIDTH 30

struct listing {
	struct screen *screen;
	const struct table *source;
	const struct table *instructions;
	double notable_percent;
	bool has_calls;
	bool whole;
	struct ratio_columns ratios; /* of the lines: an instruction is too short for them */
};

static double heat_of(const struct row *row)
{
	return fmax(row_number(row, "percent"), row_number(row, "call_percent"));
}

/* In a function whose time is spread thin, the bar drops to half of its hottest instruction. */
static double notable_percent(const struct table *instructions)
{
	double hottest = 0;

	for (size_t i = 0; i < table_length(instructions); i++)
		hottest = fmax(hottest, heat_of(table_row(instructions, i)));
	return hottest > 0 ? fmin(NOTABLE_PERCENT, hottest / 2) : NOTABLE_PERCENT;
}

static bool is_notable(const struct listing *listing, const struct row *row)
{
	return heat_of(row) >= listing->notable_percent;
}

static bool is_shown(const struct listing *listing, const struct table *table, size_t index)
{
	if (listing->whole || table_length(table) <= SHORT_LISTING)
		return true;
	for (size_t i = index - min_of(index, (size_t)CONTEXT_ROWS); i <= index + CONTEXT_ROWS; i++)
		if (is_notable(listing, table_row(table, i)))
			return true;
	return false;
}

static bool same_line(const struct row *a, const struct row *b)
{
	return row_number(a, "line") == row_number(b, "line") && rows_share_text(a, b, "file");
}

static uint64_t address_of(const struct row *row, const char *key)
{
	return strtoull(row_text(row, key) ?: "0", NULL, 16);
}

static void draw_shares(const struct listing *listing, const struct row *row)
{
	cell_share(listing->screen, row_number(row, "percent"));
	if (listing->has_calls)
		cell_share(listing->screen, row_number(row, "call_percent"));
}

static void draw_headings(const struct listing *listing, int width, const char *number,
			  const char *what, const struct ratio_columns *ratios)
{
	struct screen *screen = listing->screen;

	screen_end_line(screen);
	screen_printf(screen, STYLE_FAINT, "  Self %s", listing->has_calls ? " Calls " : "");
	cells_ratio_titles(screen, STYLE_FAINT, ratios);
	screen_printf(screen, STYLE_FAINT, "%*s", width, number);
	screen_space(screen, 2);
	screen_cell(screen, STYLE_FAINT, FIT_PATH,
		    min_of(screen_text_width(what), screen->width - screen->column), what);
}

static void draw_gap(const struct listing *listing, int width)
{
	screen_space(listing->screen, SHARE_WIDTH * (1 + listing->has_calls));
	screen_cell(listing->screen, STYLE_FAINT, FIT_RIGHT, width, "...");
	screen_end_line(listing->screen);
}

static void draw_wait(struct screen *screen, const struct row *row, int column)
{
	if (!row_text(row, "wait"))
		return;
	screen_move_to(screen, column);
	screen_text(screen, STYLE_FAINT, "waits on ");
	cell_wait(screen, row_text(row, "wait"), row_flag(row, "other_waits"));
	screen_end_line(screen);
}

static void draw_ratios(const struct listing *listing, const struct row *function)
{
	if (!listing->ratios.count)
		return;
	cells_ratio_titles(listing->screen, STYLE_FAINT, &listing->ratios);
	screen_end_line(listing->screen);
	cells_ratios(listing->screen, &listing->ratios, function);
	screen_end_line(listing->screen);
	line_ratio_legend(listing->screen, &listing->ratios);
}

static void draw_source(const struct listing *listing)
{
	struct screen *screen = listing->screen;
	const struct row *last = NULL;
	int width = LINE_WIDTH + (listing->ratios.count > 0);

	for (size_t i = 0; i < table_length(listing->source); i++) {
		const struct row *row = table_row(listing->source, i);

		if (row_text(row, "text") ? !is_shown(listing, listing->source, i) :
					    !is_notable(listing, row))
			continue;
		if (!last || !rows_share_text(last, row, "file")) {
			draw_headings(listing, width, "Line", row_text(row, "file"),
				      &listing->ratios);
			screen_end_line(screen);
		} else if (row_text(row, "text") &&
			   row_number(row, "line") != row_number(last, "line") + 1) {
			draw_gap(listing, (int)listing->ratios.count * RATIO_WIDTH + width);
		}
		draw_shares(listing, row);
		cells_ratios(screen, &listing->ratios, row);
		screen_printf(screen, STYLE_FAINT, "%*.0f", width, row_number(row, "line"));
		screen_space(screen, 2);
		cell_source(screen, is_notable(listing, row) ? STYLE_STRONG : STYLE_PLAIN,
			    row_text(row, "text"));
		screen_end_line(screen);
		draw_wait(screen, row, SHARE_WIDTH * (1 + listing->has_calls) + width + 2);
		last = row;
	}
}

static void draw_beside(const struct listing *listing, const struct row *instruction, int column)
{
	const char *text = NULL;

	for (size_t i = 0; !text && i < table_length(listing->source); i++)
		if (same_line(table_row(listing->source, i), instruction))
			text = row_text(table_row(listing->source, i), "text");
	screen_move_to(listing->screen, column);
	screen_printf(listing->screen, STYLE_FAINT, "%*.0f", LINE_WIDTH,
		      row_number(instruction, "line"));
	screen_space(listing->screen, 1);
	cell_source(listing->screen, STYLE_GOOD,
		    text ? text + strspn(text, " \t") :
			   text_basename(row_text(instruction, "file") ?: ""));
}

/* An instruction is never cut to make room for its line, which then takes a row of its own. */
static void draw_instruction(const struct listing *listing, size_t index, bool new_line, int column)
{
	const struct row *row = table_row(listing->instructions, index);
	const char *text = row_text(row, "text") ?: "", *callee = row_text(row, "target_symbol");
	uint64_t address = address_of(row, "address"), loop = address_of(row, "loop");
	bool loop_goes_on =
		rows_share_text(row, table_row(listing->instructions, index + 1), "loop");
	struct screen *screen = listing->screen;
	int width = screen->width;
	int start = SHARE_WIDTH * (1 + listing->has_calls) + ADDRESS_WIDTH + 2;

	if (new_line && start + instruction_width(text, callee) > column) {
		screen_move_to(screen, start - 1);
		screen_text(screen, STYLE_ACCENT, loop && loop != address ? "│" : NULL);
		draw_beside(listing, row, column);
		screen_end_line(screen);
		new_line = false;
	}
	draw_shares(listing, row);
	cell_address(screen, ADDRESS_WIDTH, address);
	screen_space(screen, 1);
	screen_text(screen, STYLE_ACCENT,
		    loop ? bracket_at(address, loop, address + loop_goes_on) : NULL);
	screen_move_to(screen, start);
	screen->width = new_line ? column : width;
	cell_instruction(screen, text, callee);
	screen->width = width;
	if (new_line)
		draw_beside(listing, row, column);
	screen_end_line(screen);
}

static void draw_instructions(const struct listing *listing)
{
	struct screen *screen = listing->screen;
	const struct row *last = NULL;
	bool started = false;

	draw_headings(listing, ADDRESS_WIDTH, "Address",
		      row_text(table_row(listing->instructions, 0), "text") ? "Instruction" : NULL,
		      &(struct ratio_columns){ 0 });

	int column = SHARE_WIDTH * (1 + listing->has_calls) + ADDRESS_WIDTH + 2 +
		     NARROW_INSTRUCTION_WIDTH + (screen->width - SCREEN_WIDTH) / 4;

	if (table_length(listing->source)) {
		screen_move_to(screen, column);
		screen_text(screen, STYLE_FAINT, " Line Source");
	}
	screen_end_line(screen);
	for (size_t i = 0; i < table_length(listing->instructions); i++) {
		const struct row *row = table_row(listing->instructions, i);

		if (!is_shown(listing, listing->instructions, i)) {
			last = NULL;
			continue;
		}
		if (started && !last)
			draw_gap(listing, ADDRESS_WIDTH);
		draw_instruction(listing, i, row_text(row, "file") && !same_line(row, last),
				 column);
		last = row;
		started = true;
	}
}

static void draw_function(struct screen *screen, const struct row *function, bool whole)
{
	struct listing listing = { screen, row_find_table(function, "source"),
				   row_find_table(function, "instructions"), .whole = whole,
				   .ratios = ratio_columns_of(function) };
	double total = row_number(function, "total_percent");
	char facts[512];

	listing.notable_percent = notable_percent(listing.instructions);
	listing.has_calls =
		100 * (1 - row_number(function, "percent") / total) >= CALLS_COLUMN_PERCENT;
	if (screen->started)
		screen_end_line(screen);
	screen_rest(screen, STYLE_HEADING, FIT_NAME, row_text(function, "symbol"));
	screen_end_line(screen);
	snprintf(facts, sizeof(facts), "in %s: %s of %s, %s samples%s%s%s",
		 row_text(function, "dso") ?: "?",
		 figure_percent(row_number(function, "percent")).text,
		 row_text(function, "event") ?: "?",
		 figure_count(row_number(function, "samples")).text, listing.has_calls ? "; " : "",
		 listing.has_calls ? figure_percent(total).text : "",
		 listing.has_calls ? " with its calls" : "");
	screen_wrap(screen, STYLE_PLAIN, 0, facts);
	draw_ratios(&listing, function);
	draw_wait(screen, function, 0);
	draw_source(&listing);
	draw_instructions(&listing);
}

void view_annotate(struct screen *screen, const struct result *result,
		   const struct render_options *options)
{
	const struct table *functions = result_find_table(result, "functions");
	size_t limit = options->whole ? SIZE_MAX : DEFAULT_FUNCTIONS, shown = 0;

	for (size_t i = 0; i < table_length(functions) && shown < limit; i++) {
		if (row_find_table(table_row(functions, i), "instructions")) {
			draw_function(screen, table_row(functions, i), options->whole);
			shown++;
		}
	}
	if (shown)
		screen_end_line(screen);
	if (!shown)
		screen_wrap(screen, STYLE_PLAIN, 0, "No function has samples.");
	else if (shown < table_length(functions))
		screen_wrap(screen, STYLE_FAINT, 0,
			    "Other functions have samples too: 'tacho annotate NAME' shows one.");
	if (shown)
		screen_wrap(screen, STYLE_FAINT, 0,
			    "Percentages are of each function. Unless the event is precise, a "
			    "sample lands just after the slow instruction.");
	section_notes(screen, result);
}
