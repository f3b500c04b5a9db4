#include "render/text/views.h"

#define SHOWN_CODE 5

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

void view_diagnose(struct screen *screen, const struct result *result,
		   const struct render_options *options)
{
	section_run(screen, result);
	section_verdict(screen, result);
	section_time(screen, result);
	section_threads(screen, result, options->rows);
	section_waits(screen, result, options->rows);
	section_findings(screen, result, 1);
	section_notes(screen, result);
}
