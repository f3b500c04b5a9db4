/* The time of each thread; of each kind of thread, if there are many. */
#include <ctype.h>

#include "base/figure.h"
#include "base/intern.h"
#include "base/text.h"
#include "render/text/views.h"

#define NAME_WIDTH 16
#define SHARE_WIDTH 7
#define LEAST_PERCENT 0.5
#define SHOWN_THREADS ((size_t)6)

static const struct {
	const char *title;
	const char *keys[3];
} columns[] = {
	{ "user", { "user_seconds" } },
	{ "kernel", { "kernel_seconds" } },
	{ "no CPU", { "cpu_wait_seconds" } },
	{ "~IO", { "disk_seconds", "network_seconds", "pipe_seconds" } },
	{ "~lock", { "lock_seconds" } },
	{ "~sleep", { "sleep_seconds" } },
};

struct line {
	const char *name; /* that its threads share */
	const struct row *first;
	size_t threads;
	double working, sums[ARRAY_SIZE(columns)];
};

struct lines {
	struct intern names; /* their numbers index @all */
	struct VEC_OF(struct line) all;
	struct line rest;
};

static void lines_free(struct lines *lines)
{
	intern_free(&lines->names);
	vec_free(&lines->all);
}

static void add_line(struct line *sum, const struct line *line)
{
	sum->first = sum->first ?: line->first;
	sum->threads += line->threads;
	sum->working += line->working;
	for (size_t column = 0; column < ARRAY_SIZE(columns); column++)
		sum->sums[column] += line->sums[column];
}

static struct line line_of(const struct row *thread)
{
	struct line line = { NULL, thread, 1, row_number(thread, "working_seconds") };

	for (size_t column = 0; column < ARRAY_SIZE(columns); column++)
		for (size_t k = 0; k < 3 && columns[column].keys[k]; k++)
			line.sums[column] += row_number(thread, columns[column].keys[k]);
	return line;
}

/* The line for threads that are named alike but for a number, or NULL. */
static struct line *line_for_kind(struct lines *lines, const char *name)
{
	size_t length = strlen(name);

	while (length && isdigit((unsigned char)name[length - 1]))
		length--;
	length = length && strchr("-_#:/ ", name[length - 1]) ? length : strlen(name);

	int64_t index = intern_bytes(&lines->names, name, length);

	if (index < 0 ||
	    ((size_t)index == lines->all.len &&
	     vec_push(&lines->all, (struct line){ lines->names.items.at[index].bytes }) < 0))
		return NULL;
	return &lines->all.at[index];
}

static int by_working_time(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return compare_numbers(b->working, a->working);
}

static void gather(const struct table *threads, bool by_kind, struct lines *lines)
{
	for (size_t i = 0; i < table_length(threads); i++) {
		struct line one = line_of(table_row(threads, i));
		struct line *sum = by_kind ?
					   line_for_kind(lines, row_text(one.first, "comm") ?: "") :
					   vec_extend(&lines->all, 1);

		add_line(sum ?: &lines->rest, &one);
	}
	if (by_kind)
		vec_sort(&lines->all, by_working_time);
}

static void draw_line(struct screen *screen, const struct line *line)
{
	const char *name = line->threads > 1 ? line->name : row_text(line->first, "comm");
	const char *nameless = line->threads > 1 ? "(others)" : "(short-lived)";
	char who[32] = "";

	if (line->threads > 1)
		snprintf(who, sizeof(who), "x%zu", line->threads);
	else if (name)
		snprintf(who, sizeof(who), "%.10g", row_number(line->first, "tid"));
	screen_space(screen, 2);
	screen_cell(screen, STYLE_PLAIN, FIT_LEFT, NAME_WIDTH, name ?: nameless);
	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, 8, who);
	screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, 10, figure_seconds(line->working).text);
	for (size_t column = 0; column < ARRAY_SIZE(columns); column++) {
		double percent = 100 * line->sums[column] / line->working;
		char text[16] = ".";

		if (percent >= LEAST_PERCENT)
			snprintf(text, sizeof(text), "%.0f%%", percent);
		screen_cell(screen, percent >= 50 ? STYLE_STRONG : STYLE_PLAIN, FIT_RIGHT,
			    SHARE_WIDTH, text);
	}
	screen_end_line(screen);
}

static void draw_heading(struct screen *screen)
{
	screen_end_line(screen);
	screen_cell(screen, STYLE_HEADING, FIT_LEFT, 2 + NAME_WIDTH, "By thread");
	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, 8, "tid");
	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, 10, "working");
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		screen_cell(screen, STYLE_FAINT, FIT_RIGHT, SHARE_WIDTH, columns[i].title);
	screen_end_line(screen);
}

void section_threads(struct screen *screen, const struct result *result, size_t rows)
{
	const struct table *threads = result_find_table(result, "threads");
	double least = rows ? 0 : row_number(table_row(threads, 0), "working_seconds") / 100;
	auto_call(lines_free) struct lines lines = { 0 };
	size_t shown = 0;

	if (!(row_number(table_row(threads, 1), "working_seconds") >= least))
		return;
	gather(threads,
	       !rows && row_number(table_row(threads, SHOWN_THREADS), "working_seconds") >= least,
	       &lines);
	draw_heading(screen);
	vec_for_each(line, &lines.all) {
		if (shown++ < (rows ?: SHOWN_THREADS) && line->working >= least)
			draw_line(screen, line);
		else
			add_line(&lines.rest, line);
	}
	if (lines.rest.threads && lines.rest.working >= least)
		draw_line(screen, &lines.rest);
}
