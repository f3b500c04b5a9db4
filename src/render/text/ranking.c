/* The table of a profile. */
#include <math.h>

#include "base/clock.h"
#include "base/figure.h"
#include "render/text/profile.h"

#define SHARE_WIDTH 7
#define AMOUNT_WIDTH 9
#define RATIO_WIDTH 7
#define BAR_WIDTH 8

/* More would leave no room for the names. */
#define RATIOS_SHOWN 3

static const struct ratio_column {
	const char *key;
	const char *title;
	const char *unless; /* a better one of the same events */
} ratio_columns[] = {
	{ "cpi", "~CPI" },
	{ "cache_miss_percent", "~Miss%" },
	{ "cache_mpki", "~MPKI", "cache_miss_percent" },
	{ "branch_miss_percent", "~BrMs%" },
	{ "branch_mpki", "~BMPKI", "branch_miss_percent" },
	{ "l1_miss_percent", "~L1Ms%" },
	{ "llc_miss_percent", "~LLC%" },
};

struct layout {
	bool totals;
	bool as_time;
	bool bars;
	size_t ratio_count;
	const struct ratio_column *ratios[RATIOS_SHOWN];
};

static struct layout plan(const struct screen *screen, const struct row *first, bool as_time)
{
	struct layout layout = { row_field(first, "total_percent"), as_time };

	for (size_t i = 0; i < ARRAY_SIZE(ratio_columns) && layout.ratio_count < RATIOS_SHOWN;
	     i++) {
		const struct ratio_column *column = &ratio_columns[i];

		if (row_field(first, column->key) &&
		    !(column->unless && row_field(first, column->unless)))
			layout.ratios[layout.ratio_count++] = column;
	}
	layout.bars = screen->terminal &&
		      (screen->width > SCREEN_WIDTH || (!layout.totals && !layout.ratio_count));
	return layout;
}

static void draw_titles(struct screen *screen, const struct layout *layout)
{
	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, SHARE_WIDTH, layout->totals ? "Self" : "Share");
	screen_space(screen, layout->bars ? BAR_WIDTH + 2 : 0);
	if (layout->totals)
		screen_cell(screen, STYLE_FAINT, FIT_RIGHT, SHARE_WIDTH, "Total");
	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, AMOUNT_WIDTH,
		    layout->as_time ? "Time" : "Samples");
	for (size_t i = 0; i < layout->ratio_count; i++)
		screen_cell(screen, STYLE_FAINT, FIT_RIGHT, RATIO_WIDTH, layout->ratios[i]->title);
}

static void draw_figures(struct screen *screen, const struct layout *layout, const struct row *row)
{
	double percent = row_number(row, "percent"), samples = row_number(row, "samples");
	struct figure amount = samples < 1e6 ? figure_count(samples) : figure_short(samples);

	if (layout->as_time)
		amount = figure_seconds(row_number(row, "period") / NS_PER_S);
	screen_cell(screen, STYLE_STRONG, FIT_RIGHT, SHARE_WIDTH, figure_percent(percent).text);
	if (layout->bars) {
		screen_space(screen, 1);
		screen_bar(screen, STYLE_ACCENT, BAR_WIDTH, percent);
	}
	if (layout->totals)
		screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, SHARE_WIDTH,
			    figure_percent(row_number(row, "total_percent")).text);
	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, AMOUNT_WIDTH, amount.text);
	for (size_t i = 0; i < layout->ratio_count; i++) {
		double ratio = row_number(row, layout->ratios[i]->key);

		screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, RATIO_WIDTH,
			    figure_fixed(ratio, ratio < 100 ? 2 : 0).text);
	}
}

void line_rows_left(struct screen *screen, size_t count)
{
	if (!count)
		return;
	screen_printf(screen, STYLE_FAINT, "  and %s more; --rows all shows every row",
		      figure_count((double)count).text);
	screen_end_line(screen);
}

void section_ranking(struct screen *screen, struct row_range rows, size_t most, bool as_time)
{
	struct layout layout = plan(screen, table_row(rows.table, rows.first), as_time);
	struct row_range shown = rows;

	shown.end = rows.first + min_of(most, rows.end - rows.first);
	draw_titles(screen, &layout);

	struct key_columns columns = key_columns_plan(shown, screen->width - screen->column);

	key_columns_draw_titles(screen, &columns);
	for (size_t i = shown.first; i < shown.end; i++) {
		draw_figures(screen, &layout, table_row(rows.table, i));
		key_columns_draw(screen, &columns, table_row(rows.table, i));
	}
	line_rows_left(screen, rows.end - shown.end);
	if (layout.ratio_count)
		screen_wrap(screen, STYLE_FAINT, 0,
			    "  ~ is estimated: what was counted since a sample goes to the next "
			    "one's code.");
}
