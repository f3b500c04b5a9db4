#include "base/figure.h"
#include "render/text/views.h"

#define ORIGIN_WIDTH 10
#define NUMBER_WIDTH 8

static void print_core(struct screen *screen, const struct row *core, bool hybrid)
{
	const char *name = row_text(core, "name");

	screen_space(screen, 2);
	screen_text(screen, STYLE_STRONG, name ?: "A core with no built-in model");
	if (hybrid)
		screen_printf(screen, STYLE_PLAIN, " (%s)", row_text(core, "pmu") ?: "");
	screen_text(screen, STYLE_PLAIN, ": ");
	if (!row_text(core, "origin")) {
		screen_wrap(screen, STYLE_PLAIN, 4, row_text(core, "note") ?: "no top-down tree");
		return;
	}
	screen_printf(screen, STYLE_PLAIN, "top-down to level %.0f, %.0f nodes (%s)",
		      row_number(core, "levels"), row_number(core, "nodes"),
		      row_text(core, "origin"));
	screen_end_line(screen);
}

static void print_line(struct screen *screen, enum style style, const char *const cells[5])
{
	screen_space(screen, 2);
	screen_cell(screen, style, FIT_LEFT, ORIGIN_WIDTH, cells[0]);
	screen_cell(screen, style, FIT_LEFT, NUMBER_WIDTH, cells[1]);
	screen_cell(screen, style, FIT_RIGHT, NUMBER_WIDTH, cells[2]);
	screen_cell(screen, style, FIT_RIGHT, NUMBER_WIDTH + 1, cells[3]);
	screen_space(screen, 2);
	screen_rest(screen, STYLE_FAINT, FIT_PATH, cells[4]);
	screen_end_line(screen);
}

void view_tables(struct screen *screen, const struct result *result,
		 const struct render_options *options)
{
	const struct table *cores = result_find_table(result, "core_types");
	const struct table *sources = result_find_table(result, "table_sources");

	screen_text(screen, STYLE_HEADING, "CPU ");
	screen_rest(screen, STYLE_HEADING, FIT_LEFT, row_text(result_top(result), "cpu_id"));
	screen_end_line(screen);
	for (size_t i = 0; i < table_length(cores); i++)
		print_core(screen, table_row(cores, i), table_length(cores) > 1);
	screen_heading(screen, "Tables, best first");
	print_line(screen, STYLE_FAINT,
		   (const char *[]){ "origin", "version", "events", "metrics", "directory" });
	for (size_t i = 0; i < table_length(sources); i++) {
		const struct row *source = table_row(sources, i);
		struct figure events = figure_count(row_number(source, "events"));
		struct figure metrics = figure_count(row_number(source, "metrics"));

		print_line(screen, STYLE_PLAIN,
			   (const char *[]){ row_text(source, "origin"),
					     row_text(source, "version"), events.text, metrics.text,
					     row_text(source, "directory") });
	}
	section_notes(screen, result);
}
