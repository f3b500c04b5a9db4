#include "base/figure.h"
#include "render/text/views.h"

#define SHOWN_CODE 5
#define SHOWN_ACCESSES 4

/* A ranking of fewer is chance. */
#define LEAST_SAMPLES 20

static void section_verdict(struct screen *screen, const struct result *result)
{
	const struct row *verdict = table_row(result_find_table(result, "findings"), 0);

	if (!verdict)
		return;
	screen_end_line(screen);
	screen_text(screen, STYLE_HEADING, "Verdict: ");
	screen_text(screen, STYLE_WARNING, row_text(verdict, "kind"));
	screen_end_line(screen);
	screen_space(screen, 2);
	screen_wrap(screen, STYLE_PLAIN, 2, row_text(verdict, "summary"));
	section_labelled(screen, 2, "Next:", row_text(verdict, "advice"));
}

static void section_code(struct screen *screen, const struct result *result, size_t rows)
{
	const struct row *sampling = row_find_child(result_top(result), "sampling");
	const char *event = row_text(sampling, "event");
	double samples = row_number(table_row(result_find_table(result, "events"), 0), "samples");
	char title[96];

	if (!event || (!rows && !(samples >= LEAST_SAMPLES)))
		return;
	snprintf(title, sizeof(title), "Hot functions, from %s samples",
		 figure_count(samples).text);
	section_areas(screen, result, rows ?: SHOWN_CODE);
	section_hot_functions(screen, result, title, event, rows ?: SHOWN_CODE);
	section_hot_lines(screen, result, "Hot lines", event, rows ?: SHOWN_CODE);
}

void view_diagnose(struct screen *screen, const struct result *result,
		   const struct render_options *options)
{
	section_run(screen, result);
	section_verdict(screen, result);
	section_time(screen, result);
	section_threads(screen, result, options->rows);
	section_waits(screen, result, options->rows);
	section_counts(screen, result);
	section_topdown(screen, result, &(struct render_options){ .no_descriptions = true });
	section_code(screen, result, options->rows);
	section_sharing(screen, result, 1, options->rows ?: SHOWN_ACCESSES);
	section_findings(screen, result, 1);
	section_baseline(screen, result);
	section_deeper(screen, result);
	section_notes(screen, result);
}
