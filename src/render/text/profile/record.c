/* What "tacho record" says when it ends. */
#include <math.h>

#include "base/cleanup.h"
#include "base/figure.h"
#include "base/text.h"
#include "render/text/views.h"

static void draw_file(struct screen *screen, const struct row *file, const struct row *sampling,
		      const char *next)
{
	const char *path = row_text(file, "path") ?: "";
	double samples = row_number(sampling, "samples");
	auto_free char *quoted = text_shell_quote(path);

	screen_text(screen, STYLE_PLAIN, "Wrote ");
	screen_text(screen, STYLE_STRONG, path);
	screen_printf(screen, STYLE_PLAIN, ": %s sample%s, %s", figure_count(samples).text,
		      samples == 1 ? "" : "s", figure_bytes(row_number(file, "bytes")).text);
	screen_end_line(screen);
	if (row_text(file, "previous")) {
		screen_printf(screen, STYLE_FAINT, "The earlier recording is now %s",
			      row_text(file, "previous"));
		screen_end_line(screen);
	}
	if (samples > 0 && quoted) {
		screen_text(screen, STYLE_ACCENT, "Next:");
		screen_printf(screen, STYLE_PLAIN, " tacho %s", next);
		if (!text_equal(path, "perf.data"))
			screen_printf(screen, STYLE_PLAIN, " -i %s", quoted);
		screen_end_line(screen);
	}
}

void view_record(struct screen *screen, const struct result *result,
		 const struct render_options *options)
{
	bool of_accesses = text_equal(row_text(result_top(result), "command"), "mem record");

	section_run(screen, result);
	section_notes(screen, result);
	if (table_length(result_find_table(result, "notes")))
		screen_end_line(screen);
	draw_file(screen, row_find_child(result_top(result), "file"),
		  row_find_child(result_top(result), "sampling"),
		  of_accesses ? "mem sharing" : "report");
}
