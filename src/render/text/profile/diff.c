#include <math.h>

#include "base/clock.h"
#include "base/figure.h"
#include "base/text.h"
#include "render/text/profile/profile.h"
#include "result/compare.h"

#define SHOWN_ROWS 12
#define SHOWN_FAILURES 5
#define VALUE_WIDTH 10
#define CHANGE_WIDTH 9
#define VERDICT_WIDTH 6

static struct figure figure_in_unit(const struct row *row, const char *key)
{
	static const struct {
		const char *unit;
		double seconds;
	} times[] = { { "s", 1 }, { "msec", 1e-3 }, { "ns", 1.0 / NS_PER_S } };
	double number = row_number(row, key);

	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		if (row_text_is(row, "unit", times[i].unit))
			return figure_seconds(number * times[i].seconds);
	if (row_text_is(row, "unit", "%"))
		return figure_percent(number);
	if (fabs(number) >= 1e6)
		return figure_short(number);
	return figure_fixed(number, number == floor(number) || fabs(number) >= 100 ? 0 : 2);
}

static struct figure figure_signed(double percent)
{
	struct figure figure = { "" };

	if (percent >= 900)
		snprintf(figure.text, sizeof(figure.text), "%.3gx", 1 + percent / 100);
	else if (!isnan(percent))
		snprintf(figure.text, sizeof(figure.text), "%+.1f%%", percent);
	return figure;
}

static struct figure figure_noise(const struct row *row)
{
	struct figure figure = { "" };
	double percent = 100 * row_number(row, "noise") / fabs(row_number(row, "before"));

	if (percent < 1000)
		snprintf(figure.text, sizeof(figure.text), "+-%.*f%%", percent < 10, percent);
	return figure;
}

static bool is_quiet(const struct row *row)
{
	return row_text_is(row, "verdict", "same") || row_text_is(row, "verdict", "noise");
}

/* Only a cost is better for being less. */
static enum style style_of(const struct row *row)
{
	if (is_quiet(row))
		return STYLE_FAINT;
	if (row_text_is(row, "source", "metrics") || row_text_is(row, "source", "topdown"))
		return STYLE_STRONG;
	if (row_text_is(row, "verdict", "less") || row_text_is(row, "verdict", "gone"))
		return STYLE_GOOD;
	return row_flag(row, "failed") ? STYLE_BAD : STYLE_WARNING;
}

static void draw_value(struct screen *screen, const struct row *row, const char *key)
{
	if (row_text(row, key)) {
		screen_space(screen, 1);
		screen_cell(screen, STYLE_PLAIN, FIT_LEFT, VALUE_WIDTH - 1, row_text(row, key));
	} else {
		screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, VALUE_WIDTH,
			    figure_in_unit(row, key).text);
	}
}

static void draw_change(struct screen *screen, const struct row *row)
{
	const char *verdict =
		row_text_is(row, "verdict", "changed") ? "other" : row_text(row, "verdict");
	bool unjudged = isnan(row_number(row, "noise")) && (row_text_is(row, "verdict", "more") ||
							    row_text_is(row, "verdict", "less"));

	draw_value(screen, row, "before");
	draw_value(screen, row, "after");
	screen_cell(screen, style_of(row), FIT_RIGHT, CHANGE_WIDTH,
		    figure_signed(row_number(row, "change_percent")).text);
	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, CHANGE_WIDTH - 1,
		    unjudged ? "?" : figure_noise(row).text);
	screen_space(screen, 2);
	screen_cell(screen, style_of(row), FIT_LEFT, VERDICT_WIDTH, verdict);
	screen_space(screen, 1);

	const char *name = row_text(row, "name");
	const char *remark = row_text_is(row, "quality", "scaled") ? " (scaled)" : "";

	screen_cell(screen, STYLE_PLAIN, FIT_NAME,
		    min_of(screen_text_width(name),
			   screen->width - screen->column - (int)strlen(remark)),
		    name);
	screen_text(screen, STYLE_FAINT, remark);
	screen_end_line(screen);
}

static void draw_titles(struct screen *screen, const struct row *first)
{
	static const char *const titles[][2] = {
		{ "run", "Wall time" },
		{ "events", "Totals, estimated from samples" },
		{ "profile", "Code" },
		{ "lines", "Source lines" },
		{ "counters", "Counters" },
		{ "metrics", "Metrics" },
		{ "topdown", "Top-down" },
		{ "time", "Where the time went" },
		{ "findings", "Findings" },
		{ "misses", "Samples of misses" },
		{ "sharing", "Samples of sharing" },
		{ "numa_matrix", "Samples, CPU and memory node" },
	};
	const char *title = row_text(first, "source") ?: "";
	const char *event = row_field(first, "impact_percent") ? row_text(first, "event") : NULL;
	char heading[128];

	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		if (row_text_is(first, "source", titles[i][0]))
			title = titles[i][1];
	snprintf(heading, sizeof(heading), "%.40s%s%.60s", title, event ? ", in " : "",
		 event ?: "");
	screen_heading(screen, heading);
	screen_printf(screen, STYLE_FAINT, "%*s%*s%*s%*s", VALUE_WIDTH, "Before", VALUE_WIDTH,
		      "After", CHANGE_WIDTH, "Change", CHANGE_WIDTH - 1, "Noise");
	screen_end_line(screen);
}

/* A ranking shows what is beyond noise, and any other table all that is worth a line. */
static size_t section_changes(struct screen *screen, struct row_range rows, size_t most)
{
	const struct row *first = table_row(rows.table, rows.first);
	bool ranking = row_field(first, "before_percent");
	size_t shown = 0, quiet = 0, left = 0;

	for (size_t i = rows.first; i < rows.end; i++) {
		const struct row *row = table_row(rows.table, i);
		bool dull = row_text_is(row, "verdict", "same") &&
			    !(fabs(row_number(row, "before")) > 0);

		if (most != SIZE_MAX && (!row_text(row, "verdict") || dull))
			continue;
		if (most != SIZE_MAX && ranking && is_quiet(row) && i > rows.first) {
			quiet++;
		} else if (ranking && shown == most) {
			left++;
		} else {
			if (shown++ == 0)
				draw_titles(screen, first);
			draw_change(screen, row);
		}
	}
	line_rows_left(screen, left);
	if (quiet && shown) {
		screen_printf(screen, STYLE_FAINT, "  and %s within noise",
			      figure_count((double)quiet).text);
		screen_end_line(screen);
	}
	return shown;
}

static void draw_input(struct screen *screen, const char *label, const struct row *input)
{
	const char *path = row_text(input, "path");

	screen_cell(screen, STYLE_STRONG, FIT_LEFT, 8, label);
	screen_cell(screen, STYLE_PLAIN, FIT_PATH,
		    min_of(screen_text_width(path), screen->width - 8), path);
	screen_space(screen, 2);
	screen_rest(screen, STYLE_FAINT, FIT_LEFT, row_text(input, "target"));
	screen_end_line(screen);
}

static void section_gate(struct screen *screen, const struct result *result)
{
	const struct row *gate = row_find_child(result_top(result), "gate");
	const struct table *changes = result_find_table(result, "changes");
	bool failed = row_number(gate, "failures") > 0;

	if (!gate)
		return;
	screen_end_line(screen);
	screen_text(screen, failed ? STYLE_BAD : STYLE_GOOD, failed ? "Failed:" : "Passed:");
	screen_printf(screen, STYLE_PLAIN, " %s grew by more than %g%%, and more than noise.",
		      failed ? "these" : "no cost", row_number(gate, "fail_above_percent"));
	screen_end_line(screen);
	for (size_t i = 0, shown = 0; i < table_length(changes) && shown < SHOWN_FAILURES; i++) {
		const struct row *row = table_row(changes, i);
		bool part = row_field(row, "impact_percent");

		if (!row_flag(row, "failed"))
			continue;
		screen_cell(
			screen, STYLE_BAD, FIT_RIGHT, VALUE_WIDTH,
			figure_signed(row_number(row, part ? "impact_percent" : "change_percent"))
				.text);
		screen_text(screen, STYLE_PLAIN, part ? " of the total, from " : " ");
		screen_rest(screen, STYLE_PLAIN, FIT_LEFT, row_text(row, "name"));
		screen_end_line(screen);
		shown++;
	}
}

void view_diff(struct screen *screen, const struct result *result,
	       const struct render_options *options)
{
	const struct table *changes = result_find_table(result, "changes");
	size_t shown = 0;

	draw_input(screen, "Before:", row_find_child(result_top(result), "before"));
	draw_input(screen, "After:", row_find_child(result_top(result), "after"));
	for (size_t first = 0; first < table_length(changes);) {
		struct row_range rows = rows_alike(changes, first, "source");

		if (row_field(table_row(changes, first), "impact_percent"))
			rows.end = min_of(rows.end, rows_alike(changes, first, "event").end);
		shown += section_changes(screen, rows, options->rows ?: SHOWN_ROWS);
		first = rows.end;
	}
	if (!shown)
		screen_heading(screen, "Nothing changed");
	section_notes(screen, result);
	section_gate(screen, result);
}
