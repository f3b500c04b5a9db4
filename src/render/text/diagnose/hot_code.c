/* The few hottest activities, functions and lines. */
#include "base/figure.h"
#include "base/text.h"
#include "render/text/views.h"
#include "result/compare.h"

#define LEAST_PERCENT 1.0
#define LEAST_AREA_PERCENT 5
#define BAR_WIDTH 10
#define PLACE_WIDTH 28

static bool is_shown(const struct row *row, const char *event)
{
	/* A row with a "text" is a line, and those of the system's code are of no use. */
	return event && row_text_is(row, "event", event) &&
	       !(row_field(row, "text") && row_flag(row, "system")) &&
	       row_number(row, "percent") >= LEAST_PERCENT;
}

static void draw_share(struct screen *screen, const struct row *row)
{
	screen_cell(screen, STYLE_STRONG, FIT_RIGHT, 8,
		    figure_percent(row_number(row, "percent")).text);
	screen_space(screen, 1);
	screen_bar(screen, STYLE_ACCENT, BAR_WIDTH, row_number(row, "percent"));
	screen_space(screen, !screen->terminal);
}

struct place {
	char text[160];
};

/* "file.c:12", or else the binary, which says more of the system's code. */
static struct place place_of(const struct row *row)
{
	struct place place;

	if (row_text(row, "file") && !row_flag(row, "system"))
		snprintf(place.text, sizeof(place.text), "%.140s:%.0f",
			 text_basename(row_text(row, "file")), row_number(row, "line"));
	else
		text_copy(place.text, sizeof(place.text), row_text(row, "dso") ?: "");
	return place;
}

static int widest_place(const struct table *table, const char *event, size_t rows)
{
	int width = 0;

	for (size_t i = 0; rows && i < table_length(table); i++) {
		if (is_shown(table_row(table, i), event)) {
			width = max_of(width,
				       screen_text_width(place_of(table_row(table, i)).text));
			rows--;
		}
	}
	return min_of(width, PLACE_WIDTH);
}

static void draw_function(struct screen *screen, const struct row *row, int place_width)
{
	const char *symbol = row_text(row, "symbol");

	screen_cell(screen, STYLE_FAINT, FIT_PATH, place_width, place_of(row).text);
	screen_space(screen, 2);
	screen_rest(screen, symbol ? STYLE_PLAIN : STYLE_FAINT, FIT_NAME, symbol ?: "(no name)");
}

static void draw_line(struct screen *screen, const struct row *row, int place_width)
{
	const char *text = row_text(row, "text");
	const char *function = row_text(row, "function") ?: row_text(row, "symbol");
	auto_free char *spaced = text ? strdup(text) : NULL;

	for (char *tab = spaced; tab && (tab = strchr(tab, '\t'));)
		*tab = ' ';
	screen_cell(screen, STYLE_FAINT, FIT_PATH, place_width, place_of(row).text);
	screen_space(screen, 2);
	if (!spaced)
		screen_text(screen, STYLE_FAINT, "in ");
	screen_rest(screen, spaced ? STYLE_PLAIN : STYLE_FAINT, FIT_LEFT, spaced ?: function);
}

static void draw_rows(struct screen *screen, const struct table *table, const char *title,
		      const char *event, size_t rows,
		      void (*draw)(struct screen *screen, const struct row *row, int place_width))
{
	int place_width = widest_place(table, event, rows);

	for (size_t i = 0, shown = 0; shown < rows && i < table_length(table); i++) {
		if (!is_shown(table_row(table, i), event))
			continue;
		if (shown++ == 0)
			screen_heading(screen, title);
		draw_share(screen, table_row(table, i));
		draw(screen, table_row(table, i), place_width);
		screen_end_line(screen);
	}
}

void section_hot_functions(struct screen *screen, const struct result *result, const char *title,
			   const char *event, size_t rows)
{
	draw_rows(screen, result_find_table(result, "profile"), title, event, rows, draw_function);
}

void section_hot_lines(struct screen *screen, const struct result *result, const char *title,
		       const char *event, size_t rows)
{
	draw_rows(screen, result_find_table(result, "lines"), title, event, rows, draw_line);
}

void section_areas(struct screen *screen, const struct result *result, size_t rows)
{
	const struct table *areas = result_find_table(result, "areas");

	if (!(row_number(table_row(areas, 1), "percent") >= LEAST_AREA_PERCENT))
		return;
	screen_heading(screen, "CPU samples by activity, and the rest by binary");
	for (size_t i = 0; i < min_of(table_length(areas), rows); i++) {
		const struct row *area = table_row(areas, i);

		if (!(row_number(area, "percent") >= LEAST_AREA_PERCENT))
			return;
		draw_share(screen, area);
		screen_rest(screen, STYLE_PLAIN, FIT_LEFT, row_text(area, "name"));
		screen_end_line(screen);
	}
}
