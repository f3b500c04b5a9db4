/* Contended cache lines: a picture of each, and its readers and writers. */
#include "render/text/memory/parts.h"

#define SHOWN_LINES 3
#define SHOWN_THREADS 8
#define SHOWN_ACCESSES 12

#define CELLS 64
#define CELLS_IN_STEP 8
#define PICTURE_COLUMN 12

/* A stored result may hold any number. */
static int bounded(double number, int limit)
{
	return number > 0 ? (int)fmin(number, limit) : 0;
}

static void draw_thread(struct screen *screen, const struct table *accesses, double tid,
			double bytes_in_cell)
{
	char cells[CELLS + 1] = { [0 ... CELLS - 1] = '.' };

	for (size_t i = 0; i < table_length(accesses); i++) {
		const struct row *access = table_row(accesses, i);
		double offset = row_number(access, "offset");
		double end = offset + fmax(row_number(access, "size"), 1);

		for (int at = bounded(offset / bytes_in_cell, CELLS);
		     row_number(access, "tid") == tid &&
		     at < bounded(ceil(end / bytes_in_cell), CELLS);
		     at++)
			cells[at] =
				cells[at] == 'W' || !row_text_is(access, "op", "load") ? 'W' : 'r';
	}
	screen_printf(screen, STYLE_PLAIN, "  %.0f", tid);
	screen_move_to(screen, PICTURE_COLUMN);
	for (const char *run = cells; *run;) {
		int length = (int)strspn(run, (char[]){ *run, '\0' });

		screen_printf(screen,
			      *run == 'W' ? STYLE_BAD :
			      *run == 'r' ? STYLE_ACCENT :
					    STYLE_FAINT,
			      "%.*s", length, run);
		run += length;
	}
	screen_end_line(screen);
}

static void draw_picture(struct screen *screen, const struct table *accesses, double line_size)
{
	double drawn[SHOWN_THREADS];
	size_t count = 0;

	screen_text(screen, STYLE_FAINT, "  Thread");
	for (int cell = 0; cell < CELLS; cell += CELLS_IN_STEP) {
		screen_move_to(screen, PICTURE_COLUMN + cell);
		screen_printf(screen, STYLE_FAINT, "%.0f", cell * line_size / CELLS);
	}
	screen_end_line(screen);
	for (size_t i = 0; i < table_length(accesses); i++) {
		double tid = row_number(table_row(accesses, i), "tid");
		size_t known = 0;

		while (known < count && drawn[known] != tid)
			known++;
		if (known < count)
			continue;
		if (count == SHOWN_THREADS) {
			screen_text(screen, STYLE_FAINT, "  ...");
			screen_end_line(screen);
			return;
		}
		draw_thread(screen, accesses, drawn[count++] = tid, line_size / CELLS);
	}
}

static void draw_field(struct screen *screen, const struct row *access)
{
	double offset = row_number(access, "offset"), size = row_number(access, "size");

	if (size > 1)
		screen_printf(screen, STYLE_PLAIN, "  %.0f-%.0f", offset, offset + size - 1);
	else
		screen_printf(screen, STYLE_PLAIN, "  %.0f", offset);
	screen_move_to(screen, PICTURE_COLUMN);
	if (row_text(access, "field"))
		screen_rest(screen, STYLE_STRONG, FIT_PATH, row_text(access, "field"));
	else
		screen_text(screen, STYLE_FAINT, "(no name is known)");
	screen_end_line(screen);
}

static void draw_access(struct screen *screen, const struct row *access)
{
	char text[48];

	screen_space(screen, 4);
	screen_cell(screen, STYLE_PLAIN, FIT_LEFT, 6, row_text(access, "op"));
	screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, 9,
		    figure_count(row_number(access, "samples")).text);
	snprintf(text, sizeof(text), "%.0f/%.0f", row_number(access, "pid"),
		 row_number(access, "tid"));
	screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, 16, text);
	screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, 5,
		    figure_count(row_number(access, "node")).text);
	screen_space(screen, 2);
	draw_code(screen, access);
	screen_end_line(screen);
}

/* The fewest samples that are among the @rows busiest accesses. */
static double least_shown(const struct table *accesses, size_t rows)
{
	double least = INFINITY;

	for (size_t shown = 0; shown < rows && least > 0;) {
		double next = 0;

		for (size_t i = 0; i < table_length(accesses); i++)
			if (row_number(table_row(accesses, i), "samples") < least)
				next = fmax(next, row_number(table_row(accesses, i), "samples"));
		for (size_t i = 0; i < table_length(accesses); i++)
			shown += row_number(table_row(accesses, i), "samples") == next;
		least = next;
	}
	return least;
}

static void draw_accesses(struct screen *screen, const struct table *accesses, size_t rows)
{
	double least = table_length(accesses) > rows ? least_shown(accesses, rows) : 0;
	double offset = -1;
	size_t shown = 0;

	screen_end_line(screen);
	screen_printf(screen, STYLE_FAINT, "  %-8s%9s%16s%5s  %s", "Bytes", "Samples", "PID/TID",
		      "Node", "Code");
	screen_end_line(screen);
	for (size_t i = 0; i < table_length(accesses) && shown < rows; i++) {
		const struct row *access = table_row(accesses, i);

		if (row_number(access, "samples") < least)
			continue;
		if (row_number(access, "offset") != offset)
			draw_field(screen, access);
		offset = row_number(access, "offset");
		draw_access(screen, access);
		shown++;
	}
	draw_left_out(screen, 4, table_length(accesses) - shown, "accesses");
}

static void draw_title(struct screen *screen, const struct row *line, const struct row *memory)
{
	const char *kind = row_text(line, "kind"), *region = row_text(line, "region");

	screen_end_line(screen);
	screen_text(screen, STYLE_HEADING,
		    !kind		      ? "Contended line" :
		    text_equal(kind, "false") ? "False sharing" :
						"True sharing");
	if (row_text(line, "object")) {
		screen_text(screen, STYLE_HEADING, " in ");
		screen_rest(screen, STYLE_HEADING, FIT_LEFT, row_text(line, "object"));
	}
	screen_end_line(screen);
	screen_printf(screen, STYLE_STRONG, "  %s",
		      figure_percent(row_number(line, "percent")).text);
	screen_printf(screen, STYLE_PLAIN, " of the %s (%s), at %s",
		      row_text_is(memory, "evidence", "transfers") ? "transfers" : "samples",
		      figure_count(row_number(line, "samples")).text,
		      row_text(line, "address") ?: "-");
	if (region) {
		screen_text(screen, STYLE_PLAIN, " in ");
		screen_rest(screen, STYLE_PLAIN, FIT_LEFT, text_basename(region));
	}
	screen_end_line(screen);
	screen_end_line(screen);
}

void section_sharing(struct screen *screen, const struct result *result, size_t lines,
		     size_t accesses)
{
	const struct table *table = result_find_table(result, "sharing");
	const struct row *memory = memory_of(result);

	for (size_t i = 0; i < min_of(table_length(table), lines); i++) {
		const struct row *line = table_row(table, i);
		const struct table *parties = row_find_table(line, "accesses");

		draw_title(screen, line, memory);
		draw_picture(screen, parties, fmax(row_number(memory, "line_size"), 1));
		draw_accesses(screen, parties, accesses ?: SHOWN_ACCESSES);
	}
}

void view_mem_sharing(struct screen *screen, const struct result *result,
		      const struct render_options *options)
{
	size_t count = table_length(result_find_table(result, "sharing"));
	size_t shown = min_of(count, options->rows ?: SHOWN_LINES);
	double all = fmax(row_number(memory_of(result), "contended_lines"), (double)count);

	section_memory_source(screen, result);
	section_sharing(screen, result, shown, max_of(options->rows, (size_t)SHOWN_ACCESSES));
	if (all > (double)shown || !count)
		screen_end_line(screen);
	draw_left_out(screen, 0, (size_t)bounded(all, INT32_MAX) - shown, "lines");
	if (!count)
		screen_wrap(screen, STYLE_GOOD, 0, "No contended cache line was seen.");
	section_findings(screen, result, 0);
	section_notes(screen, result);
}
