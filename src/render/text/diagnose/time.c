/* The sections on where the time went: in total, by thread and by wait. */
#include <math.h>

#include "base/figure.h"
#include "base/text.h"
#include "render/text/views.h"

#define LABEL_WIDTH 28
#define BAR_WIDTH 24
#define NAME_WIDTH 16
#define SHARE_WIDTH 7
#define WAIT_INDENT 28
#define LEAST_PERCENT 0.5
#define LEAST_WAIT_PERCENT 5
#define SHOWN_THREADS 6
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

static const struct {
	const char *title;
	const char *keys[3];
} thread_columns[] = {
	{ "user", { "user_seconds" } },
	{ "kernel", { "kernel_seconds" } },
	{ "no CPU", { "cpu_wait_seconds" } },
	{ "~IO", { "disk_seconds", "network_seconds", "pipe_seconds" } },
	{ "~lock", { "lock_seconds" } },
	{ "~sleep", { "sleep_seconds" } },
};

/* A line for the @count threads from @first on. */
static void draw_threads(struct screen *screen, const struct table *threads, size_t first,
			 size_t count)
{
	const struct row *thread = table_row(threads, first);
	double working = 0, sums[ARRAY_SIZE(thread_columns)] = { 0 };
	char name[32], tid[32] = "";

	for (size_t i = first; i < first + count; i++) {
		const struct row *row = table_row(threads, i);

		working += row_number(row, "working_seconds");
		for (size_t column = 0; column < ARRAY_SIZE(thread_columns); column++)
			for (size_t k = 0; k < 3 && thread_columns[column].keys[k]; k++)
				sums[column] += row_number(row, thread_columns[column].keys[k]);
	}
	snprintf(name, sizeof(name), "(%zu more)", count);
	if (count == 1 && row_text(thread, "comm"))
		snprintf(tid, sizeof(tid), "%.10g", row_number(thread, "tid"));
	screen_space(screen, 2);
	screen_cell(screen, STYLE_PLAIN, FIT_LEFT, NAME_WIDTH,
		    count > 1		     ? name :
		    row_text(thread, "comm") ?:
					       "(short-lived)");
	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, 8, tid);
	draw_seconds(screen, STYLE_PLAIN, working, false);
	for (size_t column = 0; column < ARRAY_SIZE(thread_columns); column++) {
		double percent = 100 * sums[column] / working;
		char text[16] = ".";

		if (percent >= LEAST_PERCENT)
			snprintf(text, sizeof(text), "%.0f%%", percent);
		screen_cell(screen, percent >= 50 ? STYLE_STRONG : STYLE_PLAIN, FIT_RIGHT,
			    SHARE_WIDTH, text);
	}
	screen_end_line(screen);
}

void section_threads(struct screen *screen, const struct result *result, size_t rows)
{
	const struct table *threads = result_find_table(result, "threads");
	size_t count = table_length(threads), shown = rows ?: SHOWN_THREADS;

	if (count < 2)
		return;
	screen_end_line(screen);
	screen_cell(screen, STYLE_HEADING, FIT_LEFT, 2 + NAME_WIDTH, "By thread");
	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, 8, "tid");
	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, 10, "working");
	for (size_t i = 0; i < ARRAY_SIZE(thread_columns); i++)
		screen_cell(screen, STYLE_FAINT, FIT_RIGHT, SHARE_WIDTH, thread_columns[i].title);
	screen_end_line(screen);
	for (size_t i = 0; i < min_of(count, shown); i++)
		draw_threads(screen, threads, i, 1);
	if (count > shown)
		draw_threads(screen, threads, shown, count - shown);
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
