/* The sections on where the time went: in total and by wait. */
#include <math.h>

#include "base/figure.h"
#include "base/text.h"
#include "render/text/views.h"

#define LABEL_WIDTH 28
#define BAR_WIDTH 24
#define WAIT_INDENT 28
#define LEAST_PERCENT 0.5
#define LEAST_WAIT_PERCENT 5
#define SHOWN_WAITS 3

static const struct {
	const char *state;
	const char *label;
	enum style style;
} states[] = {
	{ "user", "running in user code", STYLE_GOOD },
	{ "kernel", "running in the kernel", STYLE_GOOD },
	{ "cpu-wait", "waiting for a CPU", STYLE_BAD },
	{ "disk", "blocked on disk", STYLE_WARNING },
	{ "network", "blocked on the network", STYLE_WARNING },
	{ "pipe", "blocked on a pipe or device", STYLE_WARNING },
	{ "lock", "blocked on a lock", STYLE_WARNING },
	{ "sleep", "asleep", STYLE_ACCENT },
	{ "other", "waiting, cause unknown", STYLE_FAINT },
};

static void draw_seconds(struct screen *screen, enum style style, double seconds, bool estimated)
{
	char text[sizeof(struct figure) + 1];

	snprintf(text, sizeof(text), "%s%s", estimated ? "~" : "", figure_seconds(seconds).text);
	screen_cell(screen, style, FIT_RIGHT, 10, text);
}

static void draw_aside(struct screen *screen, const char *label, double seconds, bool estimated)
{
	if (!(seconds >= 0.001))
		return;
	screen_space(screen, 2);
	screen_cell(screen, STYLE_FAINT, FIT_LEFT, LABEL_WIDTH, label);
	draw_seconds(screen, STYLE_FAINT, seconds, estimated);
	screen_end_line(screen);
}

static void draw_part(struct screen *screen, const struct row *row, const char *label,
		      const char *key)
{
	if (row_number(row, key) >= row_number(row, "seconds") / 20)
		draw_aside(screen, label, row_number(row, key), true);
}

void section_time(struct screen *screen, const struct result *result)
{
	const struct table *time = result_find_table(result, "time");

	if (!table_length(time))
		return;
	screen_heading(screen, "Where the time went, summed over threads (~ is from samples)");
	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		const struct row *row = table_find_row(time, "state", states[i].state);
		double percent = row_number(row, "percent");

		if (!(percent >= LEAST_PERCENT))
			continue;
		screen_space(screen, 2);
		screen_cell(screen, STYLE_PLAIN, FIT_LEFT, LABEL_WIDTH, states[i].label);
		draw_seconds(screen, STYLE_PLAIN, row_number(row, "seconds"),
			     row_quality(row) == QUALITY_ESTIMATED);
		screen_cell(screen, STYLE_STRONG, FIT_RIGHT, 8, figure_percent(percent).text);
		screen_space(screen, 2);
		screen_bar(screen, states[i].style, BAR_WIDTH, percent);
		screen_end_line(screen);
		draw_part(screen, row, "  of it in IO calls", "io_seconds");
		draw_part(screen, row, "  of it for the hypervisor", "stolen_seconds");
		if (row_number(row, "throttled_seconds") > 0)
			draw_aside(screen, "  its cgroup was throttled",
				   row_number(row, "throttled_seconds"), false);
	}
	draw_aside(screen, "idle, and not counted",
		   row_number(table_find_row(time, "state", "idle"), "seconds"), true);
}

static void draw_place(struct screen *screen, const struct row *wait)
{
	if (!row_text(wait, "symbol"))
		return;
	screen_space(screen, WAIT_INDENT);
	screen_text(screen, STYLE_FAINT, "from ");
	if (row_text(wait, "file")) {
		const char *file = text_basename(row_text(wait, "file"));

		screen_cell(screen, STYLE_PLAIN, FIT_PATH, min_of(screen_text_width(file), 24),
			    file);
		screen_printf(screen, STYLE_PLAIN, ":%.7g ", row_number(wait, "line"));
	}
	screen_rest(screen, STYLE_PLAIN, FIT_NAME, row_text(wait, "symbol"));
	screen_end_line(screen);
}

void section_waits(struct screen *screen, const struct result *result, size_t rows)
{
	const struct table *waits = result_find_table(result, "waits");

	for (size_t i = 0; i < min_of(table_length(waits), rows ?: SHOWN_WAITS); i++) {
		const struct row *wait = table_row(waits, i);

		if (!rows && !(row_number(wait, "percent") >= LEAST_WAIT_PERCENT))
			return;
		if (i == 0)
			screen_heading(screen, "Longest waits");
		screen_cell(screen, STYLE_STRONG, FIT_RIGHT, 8,
			    figure_percent(row_number(wait, "percent")).text);
		draw_seconds(screen, STYLE_PLAIN, row_number(wait, "seconds"), true);
		screen_space(screen, 2);
		screen_cell(screen, STYLE_FAINT, FIT_LEFT, 8, row_text(wait, "state"));
		screen_text(screen, STYLE_PLAIN, row_text(wait, "call") ?: "(unknown call)");
		screen_space(screen, 1);
		screen_rest(screen, STYLE_ACCENT, FIT_PATH, row_text(wait, "object"));
		screen_end_line(screen);
		draw_place(screen, wait);
	}
}
