/* The table of a profile. */
#include <math.h>

#include "base/clock.h"
#include "base/figure.h"
#include "render/text/profile/profile.h"
#include "render/text/profile/ratios.h"

#define SHARE_WIDTH 7
#define AMOUNT_WIDTH 9
#define BAR_WIDTH 8

struct layout {
	bool totals;
	bool as_time;
	bool bars;
	struct ratio_columns ratios;
};

static struct layout plan(const struct screen *screen, const struct row *first, bool as_time)
{
	struct layout layout = { row_field(first, "total_percent"), as_time,
				 .ratios = ratio_columns_of(first) };

	layout.bars = screen->terminal &&
		      (screen->width > SCREEN_WIDTH || (!layout.totals && !layout.ratios.count));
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
	cells_ratio_titles(screen, STYLE_FAINT, &layout->ratios);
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
	cells_ratios(screen, &layout->ratios, row);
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
	line_ratio_legend(screen, &layout.ratios);
}
