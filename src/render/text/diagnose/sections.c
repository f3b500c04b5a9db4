/* The sections that most reports share: the run and the notes. */
#include <signal.h>

#include "base/figure.h"
#include "base/text.h"
#include "render/text/views.h"
#include "result/compare.h"

#define NOTE_INDENT 4
#define SHOWN_NOTES ((size_t)100)

void section_labelled(struct screen *screen, int indent, const char *label, const char *text)
{
	if (!text || !*text)
		return;
	screen_space(screen, indent);
	screen_text(screen, STYLE_ACCENT, label);
	screen_space(screen, 1);
	screen_wrap(screen, STYLE_PLAIN, screen->column, text);
}

static bool same_reason(const struct row *a, const struct row *b)
{
	return rows_share_text(a, b, "cause") && rows_share_text(a, b, "remedy");
}

/* The note at @index and the later ones with its cause; nothing if an earlier one has that too. */
static void draw_notes_like(struct screen *screen, const struct table *notes, size_t index)
{
	const struct row *note = table_row(notes, index);

	for (size_t i = 0; i < table_length(notes); i++) {
		if (!same_reason(table_row(notes, i), note))
			continue;
		if (i < index)
			return;
		screen_text(screen, STYLE_PLAIN, "  - ");
		screen_wrap(screen, STYLE_PLAIN, NOTE_INDENT,
			    row_text(table_row(notes, i), "summary"));
	}
	section_labelled(screen, NOTE_INDENT, "Why:", row_text(note, "cause"));
	section_labelled(screen, NOTE_INDENT, "Fix:", row_text(note, "remedy"));
}

void section_notes(struct screen *screen, const struct result *result)
{
	const struct table *notes = result_find_table(result, "notes");
	size_t shown = min_of(table_length(notes), SHOWN_NOTES);

	if (shown)
		screen_heading(screen, "What could not be measured");
	for (size_t i = 0; i < shown; i++)
		draw_notes_like(screen, notes, i);
	if (shown < table_length(notes))
		screen_wrap(screen, STYLE_FAINT, 0,
			    "There are more notes: --format json has them all.");
}

void section_run(struct screen *screen, const struct result *result)
{
	const struct row *run = row_find_child(result_top(result), "run");
	double status = row_number(run, "exit_status"), signal = row_number(run, "signal");
	char ending[96] = "", repeats[128] = "", summary[288];

	if (!run)
		return;
	if (row_text_is(run, "ended", "interrupted"))
		text_copy(ending, sizeof(ending), ", interrupted");
	else if (signal > 0 && signal < NSIG)
		snprintf(ending, sizeof(ending), ", ended by signal %.0f (%s)", signal,
			 strsignal((int)signal));
	else if (status > 0)
		snprintf(ending, sizeof(ending), ", exit status %.3g", status);
	if (row_number(run, "mean_seconds") > 0)
		snprintf(repeats, sizeof(repeats), " (%.3g runs: %s +- %s)",
			 row_number(run, "repeats"),
			 figure_seconds(row_number(run, "mean_seconds")).text,
			 figure_percent(row_number(run, "spread_percent")).text);
	snprintf(summary, sizeof(summary), ": %s%s%s",
		 figure_seconds(row_number(run, "elapsed_seconds")).text, repeats, ending);

	const char *target = row_text(run, "target");

	screen_end_line(screen);
	screen_cell(screen, STYLE_STRONG, FIT_LEFT,
		    min_of(screen_text_width(target), screen->width - screen_text_width(summary)),
		    target);
	screen_text(screen, STYLE_PLAIN, summary);
	screen_end_line(screen);
}
