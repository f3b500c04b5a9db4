/* The sections that lead from one diagnosis to the next: what a change did, and what to run now. */
#include <math.h>

#include "base/figure.h"
#include "base/text.h"
#include "render/text/views.h"

#define STATUS_WIDTH 9
#define COST_WIDTH 10

static enum style style_of(const char *word)
{
	if (text_equal(word, "gone") || text_equal(word, "smaller") || text_equal(word, "faster"))
		return STYLE_GOOD;
	return text_equal(word, "same") || text_equal(word, "noise") ? STYLE_PLAIN : STYLE_BAD;
}

static void draw_cost(struct screen *screen, const struct row *fate, const char *side, bool timed)
{
	char key[32], text[sizeof(struct figure) + 1];

	snprintf(key, sizeof(key), "%s_%s", side, timed ? "seconds" : "percent");

	double cost = row_number(fate, key);

	snprintf(text, sizeof(text), "%s%s", isnan(cost) ? "" : "~",
		 (timed ? figure_seconds(cost) : figure_percent(cost)).text);
	screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, COST_WIDTH, text);
}

static void draw_fates(struct screen *screen, const struct table *fates, bool timed)
{
	if (!table_length(fates))
		return;
	screen_space(screen, 2 + STATUS_WIDTH);
	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, COST_WIDTH, "before");
	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, COST_WIDTH, "now");
	screen_end_line(screen);
	for (size_t i = 0; i < table_length(fates); i++) {
		const struct row *fate = table_row(fates, i);
		const char *status = row_text(fate, "status") ?: "";

		screen_space(screen, 2);
		screen_cell(screen, style_of(status), FIT_LEFT, STATUS_WIDTH, status);
		draw_cost(screen, fate, "before", timed);
		draw_cost(screen, fate, "after", timed);
		screen_space(screen, 2);
		screen_text(screen, STYLE_WARNING, row_text(fate, "kind"));
		screen_space(screen, 1);
		screen_rest(screen, STYLE_PLAIN, FIT_NAME, row_text(fate, "subject"));
		screen_end_line(screen);
	}
}

void section_baseline(struct screen *screen, const struct result *result)
{
	const struct row *baseline = row_find_child(result_top(result), "baseline");
	const char *outcome = row_text(baseline, "outcome"), *path = row_text(baseline, "path");

	if (!baseline)
		return;
	screen_end_line(screen);
	screen_text(screen, STYLE_HEADING, "Against ");
	screen_cell(screen, STYLE_HEADING, FIT_PATH,
		    min_of(screen_text_width(path), screen->width / 2), path);
	if (outcome) {
		screen_text(screen, STYLE_HEADING, ": ");
		screen_rest(screen, style_of(outcome), FIT_LEFT,
			    text_equal(outcome, "noise") ? "no change beyond noise" : outcome);
	}
	screen_end_line(screen);
	screen_space(screen, 2);
	screen_wrap(screen, STYLE_PLAIN, 2, row_text(baseline, "summary"));
	draw_fates(screen, row_find_table(baseline, "findings"), outcome);
	screen_space(screen, 2);
	screen_wrap(screen, STYLE_PLAIN, 2, row_text(baseline, "bottleneck"));
}

void section_deeper(struct screen *screen, const struct result *result)
{
	const struct table *deeper = result_find_table(result, "deeper");

	if (table_length(deeper))
		screen_heading(screen, "Another run would tell");
	for (size_t i = 0; i < table_length(deeper); i++) {
		screen_space(screen, 2);
		screen_wrap(screen, STYLE_PLAIN, 2, row_text(table_row(deeper, i), "question"));
		screen_space(screen, 4);
		/* On one line however long, so that it can be copied. */
		screen_text(screen, STYLE_ACCENT, row_text(table_row(deeper, i), "command"));
		screen_end_line(screen);
	}
}
