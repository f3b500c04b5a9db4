/* The ranked findings, each with the code that leads to it and what was merged into it. */
#include "base/figure.h"
#include "base/text.h"
#include "render/text/views.h"

#define INDENT 5
#define LABEL_WIDTH 6
#define SHOWN_PLACES ((size_t)3)
#define SHOWN_RELATED ((size_t)3)
#define SHOWN_STEPS ((size_t)8)
#define FILE_WIDTH 28

static void start_line(struct screen *screen, const char *label)
{
	screen_space(screen, INDENT);
	screen_cell(screen, STYLE_ACCENT, FIT_LEFT, LABEL_WIDTH, label);
}

static void draw_place(struct screen *screen, const struct row *place)
{
	const char *file = row_text(place, "file"), *calls = row_text(place, "calls");
	const char *symbol = row_text(place, "symbol") ?: row_text(place, "dso") ?: "";

	screen_cell(screen, STYLE_STRONG, FIT_RIGHT, 6,
		    figure_percent(row_number(place, "percent")).text);
	screen_space(screen, 1);
	if (file) {
		file = text_basename(file);
		screen_cell(screen, STYLE_PLAIN, FIT_PATH,
			    min_of(screen_text_width(file), FILE_WIDTH), file);
		screen_printf(screen, STYLE_PLAIN, ":%.7g ", row_number(place, "line"));
	}
	if (calls && screen->column + screen_text_width(symbol) + 16 < screen->width) {
		screen_text(screen, STYLE_PLAIN, symbol);
		screen_text(screen, STYLE_FAINT, " calls ");
		symbol = calls;
	}
	screen_rest(screen, STYLE_PLAIN, FIT_NAME, symbol);
	screen_end_line(screen);
}

static void draw_places(struct screen *screen, const char *label, const struct table *places)
{
	for (size_t i = 0; i < min_of(table_length(places), SHOWN_PLACES); i++) {
		start_line(screen, i ? "" : label);
		draw_place(screen, table_row(places, i));
	}
}

/* Its inner end, with a share wherever some of the time branches off. */
static void draw_path(struct screen *screen, const struct table *path)
{
	size_t length = table_length(path), first = length - min_of(length, SHOWN_STEPS);
	double shown = 0;

	for (size_t i = first; length > 1 && i < length; i++) {
		const struct row *step = table_row(path, i);
		double percent = row_number(step, "percent");
		bool differs = i == first || percent < shown - 5;

		start_line(screen, i == first ? "Path:" : "");
		screen_cell(screen, STYLE_STRONG, FIT_RIGHT, 6,
			    differs ? figure_percent(percent).text : "");
		screen_space(screen, 1 + (int)(i - first));
		screen_rest(screen, STYLE_PLAIN, FIT_NAME, row_text(step, "symbol"));
		screen_end_line(screen);
		shown = differs ? percent : shown;
	}
}

static void draw_related(struct screen *screen, const struct table *related)
{
	for (size_t i = 0; i < min_of(table_length(related), SHOWN_RELATED); i++) {
		section_labelled(screen, INDENT,
				 "Also:", row_text(table_row(related, i), "summary"));
		draw_places(screen, "At:", row_find_table(table_row(related, i), "lines"));
	}
	if (table_length(related) > SHOWN_RELATED) {
		start_line(screen, "");
		screen_printf(screen, STYLE_FAINT, "and %zu more",
			      table_length(related) - SHOWN_RELATED);
		screen_end_line(screen);
	}
}

void section_findings(struct screen *screen, const struct result *result, size_t first)
{
	const struct table *findings = result_find_table(result, "findings");

	if (first < table_length(findings))
		screen_heading(screen, "Findings");
	for (size_t i = first; i < table_length(findings); i++) {
		const struct row *finding = table_row(findings, i);

		screen_printf(screen, STYLE_STRONG, "%3zu. ", i - first + 1);
		screen_text(screen, STYLE_WARNING, row_text(finding, "kind"));
		screen_printf(screen, STYLE_STRONG, " %s%s",
			      row_quality(finding) == QUALITY_ESTIMATED ? "about " : "",
			      figure_percent(row_number(finding, "percent")).text);
		screen_space(screen, 2);
		screen_wrap(screen, STYLE_PLAIN, INDENT, row_text(finding, "summary"));
		draw_places(screen, "At:", row_find_table(finding, "lines"));
		draw_places(screen, "From:", row_find_table(finding, "callers"));
		draw_path(screen, row_find_table(finding, "path"));
		draw_related(screen, row_find_table(finding, "related"));
		section_labelled(screen, INDENT, "Next:", row_text(finding, "advice"));
	}
}
