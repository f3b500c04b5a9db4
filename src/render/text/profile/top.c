/* One table of top for each event. */
#include "base/figure.h"
#include "base/text.h"
#include "render/text/profile/code.h"
#include "render/text/views.h"

#define DEFAULT_ROWS 15
#define SAMPLES_WIDTH 9
#define LIBRARY_WIDTH 20

static void draw_event(struct screen *screen, const struct result *result, const struct row *event,
		       size_t limit)
{
	const struct table *profile = result_find_table(result, "profile");
	const struct row *window = row_find_child(result_top(result), "window");
	const char *name = row_text(event, "event") ?: "";
	bool has_total = row_field(table_row(profile, 0), "total_percent");

	screen_end_line(screen);
	screen_printf(screen, STYLE_HEADING, "%.1f to %.1f s: %s samples of ",
		      row_number(window, "start_seconds"), row_number(window, "end_seconds"),
		      figure_count(row_number(event, "samples")).text);
	screen_rest(screen, STYLE_HEADING, FIT_LEFT, name);
	screen_end_line(screen);
	screen_printf(screen, STYLE_FAINT, "  Self %s%*s  %-*s Function",
		      has_total ? " Total " : "", SAMPLES_WIDTH, "Samples", LIBRARY_WIDTH,
		      "Library");
	screen_end_line(screen);
	for (size_t i = 0; limit && i < table_length(profile); i++) {
		const struct row *row = table_row(profile, i);

		if (!text_equal(row_text(row, "event") ?: "", name))
			continue;
		cell_share(screen, row_number(row, "percent"));
		if (has_total)
			cell_share(screen, row_number(row, "total_percent"));
		screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, SAMPLES_WIDTH,
			    figure_count(row_number(row, "samples")).text);
		screen_space(screen, 2);
		screen_cell(screen, STYLE_FAINT, FIT_LEFT, LIBRARY_WIDTH,
			    row_text(row, "dso") ?: "[unknown]");
		screen_space(screen, 1);
		screen_rest(screen, STYLE_PLAIN, FIT_NAME, row_text(row, "symbol") ?: "[unknown]");
		screen_end_line(screen);
		limit--;
	}
}

void view_top(struct screen *screen, const struct result *result,
	      const struct render_options *options)
{
	const struct table *events = result_find_table(result, "events");

	section_run(screen, result);
	for (size_t i = 0; i < table_length(events); i++)
		draw_event(screen, result, table_row(events, i), options->rows ?: DEFAULT_ROWS);
	if (!table_length(events))
		screen_wrap(screen, STYLE_PLAIN, 0, "No samples.");
	section_notes(screen, result);
}
