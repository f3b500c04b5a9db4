/* Counters and metrics: two lists for a total, and a line for each counter where they are split. */
#include <math.h>
#include <stdarg.h>

#include "base/figure.h"
#include "base/text.h"
#include "render/count_rows.h"
#include "render/text/views.h"
#include "result/compare.h"

#define VALUE_WIDTH 18
#define NARROWEST_UNIT 4
#define WIDEST_UNIT 12
#define EVENT_WIDTH 24
#define LABEL_WIDTH 34
#define SPLIT_VALUE_WIDTH 15
#define SPLIT_EVENT_WIDTH 17
#define TIME_WIDTH 8
#define WIDEST_PLACE 24

struct widths {
	int value, unit;
};

static bool has_rows(const struct row_span *span)
{
	return span->first < span->end;
}

static int widest_unit(const struct row_span *span, int width)
{
	for (size_t i = span->first; i < span->end; i++) {
		struct value value = row_value(table_row(span->table, i));

		if (value_present(value) && value.unit)
			width = max_of(width, screen_text_width(value.unit));
	}
	return min_of(width, WIDEST_UNIT);
}

static void print_value(struct screen *screen, const struct row *row, struct widths widths,
			int decimals)
{
	struct value value = row_value(row);
	const char *absence =
		value.quality == QUALITY_UNSUPPORTED ? "not supported" : "not counted";
	int end = screen->column + widths.value + 1 + widths.unit;

	if (value_present(value))
		screen_cell(screen, STYLE_STRONG, FIT_RIGHT, widths.value,
			    figure_fixed(value.number, decimals).text);
	else
		screen_cell(screen, STYLE_FAINT, FIT_RIGHT, widths.value, absence);
	screen_space(screen, 1);
	screen_text(screen, STYLE_PLAIN, value_present(value) ? value.unit : NULL);
	screen_move_to(screen, end);
	screen_space(screen, 1);
}

static int counter_decimals(const struct row *counter)
{
	struct value value = row_value(counter);

	return value.unit && !text_equal(value.unit, "ns") ? 2 : 0;
}

struct remarks {
	char text[160];
};

PRINTF_LIKE(2, 3)
static void add_remark(struct remarks *remarks, const char *format, ...)
{
	size_t used = strlen(remarks->text);
	char remark[96];
	va_list args;

	va_start(args, format);
	vsnprintf(remark, sizeof(remark), format, args);
	va_end(args);
	snprintf(remarks->text + used, sizeof(remarks->text) - used, "%s%s", used ? ", " : "",
		 remark);
}

/* Whatever keeps a figure from being a plain, whole count. */
static void add_caveats(struct remarks *remarks, const struct row *row)
{
	double running = row_number(row, "running_percent"),
	       spread = row_number(row, "spread_percent");

	if (!value_present(row_value(row)))
		return;
	if (!isnan(spread))
		add_remark(remarks, "+-%s%%", figure_fixed(spread, 2).text);
	if (row_quality(row) == QUALITY_SCALED && !isnan(running))
		add_remark(remarks, "scaled from %.0f%%", fmin(running, 99));
	else if (row_quality(row) != QUALITY_MEASURED)
		add_remark(remarks, "%s", quality_name(row_quality(row)));
	if (row_text(row, "source"))
		add_remark(remarks, "from %s", row_text(row, "source"));
	if (row_flag(row, "user_only"))
		add_remark(remarks, "user only");
	if (row_flag(row, "machine_wide"))
		add_remark(remarks, "whole machine");
}

/* @name in @width columns or more, then the remarks: on a line of their own if they do not fit. */
static void end_line(struct screen *screen, const char *name, int width, enum style style,
		     const struct remarks *remarks)
{
	int start = screen->column, needed = screen_text_width(remarks->text);
	int name_width = min_of(screen_text_width(name), screen->width - start);

	screen_cell(screen, STYLE_PLAIN, FIT_LEFT, name_width, name);
	screen_space(screen, 1);
	screen_move_to(screen, min_of(start + width + 1, screen->width - needed));
	if (needed && screen->column + needed > screen->width) {
		screen_end_line(screen);
		screen_move_to(screen, max_of(min_of(start + 2, screen->width - needed), 0));
	}
	screen_wrap(screen, style, start, remarks->text);
}

static void print_counter(struct screen *screen, const struct row *counter, struct widths widths)
{
	struct remarks remarks = { "" };
	double rate = row_number(counter, "per_cpu_second");

	if (row_text(counter, "pmu"))
		add_remark(&remarks, "on %s", row_text(counter, "pmu"));
	if (rate > 0)
		add_remark(&remarks, "%s/s",
			   rate < 10 ? figure_fixed(rate, 2).text : figure_short(rate).text);
	add_caveats(&remarks, counter);
	print_value(screen, counter, widths, counter_decimals(counter));
	end_line(screen, row_text(counter, "event"), EVENT_WIDTH, STYLE_FAINT, &remarks);
}

static int metric_decimals(const struct row *metric)
{
	return fabs(row_value(metric).number) < 0.1 ? 3 : 2;
}

static void print_metric(struct screen *screen, const struct row *metric, struct widths widths)
{
	const char *reading = row_text(metric, "reading"), *levels = row_text(metric, "levels");
	struct remarks remarks = { "" };
	enum style style = row_flag(metric, "high") ? STYLE_WARNING : STYLE_GOOD;

	if (reading)
		add_remark(&remarks, "%s", reading);
	if (row_text(metric, "pmu"))
		add_remark(&remarks, "on %s", row_text(metric, "pmu"));
	if (levels)
		add_remark(&remarks, "%s",
			   text_equal(levels, "u") ? "user only" :
			   text_equal(levels, "k") ? "kernel only" :
						     levels);
	add_caveats(&remarks, metric);
	print_value(screen, metric, widths, metric_decimals(metric));
	end_line(screen, row_text(metric, "label") ?: row_text(metric, "name"), LABEL_WIDTH,
		 reading ? style : STYLE_FAINT, &remarks);
}

static void print_total(struct screen *screen, const struct count_block *block, bool with_absent)
{
	struct widths widths = { VALUE_WIDTH,
				 widest_unit(&block->metrics,
					     widest_unit(&block->counters, NARROWEST_UNIT)) };

	for (size_t i = block->counters.first; i < block->counters.end; i++) {
		const struct row *counter = table_row(block->counters.table, i);

		if (with_absent || value_present(row_value(counter)))
			print_counter(screen, counter, widths);
	}
	if (with_absent && has_rows(&block->counters) && has_rows(&block->metrics))
		screen_heading(screen, "What they mean");
	for (size_t i = block->metrics.first; i < block->metrics.end; i++)
		print_metric(screen, table_row(block->metrics.table, i), widths);
}

static void print_place(struct screen *screen, const struct row *row, int place_width)
{
	double time = row_number(row, "time");

	if (!isnan(time)) {
		screen_cell(screen, STYLE_ACCENT, FIT_RIGHT, TIME_WIDTH,
			    figure_fixed(time, 3).text);
		screen_space(screen, 1);
	}
	if (place_width) {
		screen_space(screen, isnan(time) ? 2 : 0);
		screen_cell(screen, STYLE_ACCENT, FIT_PATH, place_width, count_row_place(row).text);
	}
}

/* The others stand beside the counter that they explain. */
static bool has_own_line(const struct count_block *block, const struct row *metric)
{
	return !row_text(metric, "event") || !has_rows(&block->counters);
}

static void print_split(struct screen *screen, const struct count_block *block, int place_width)
{
	struct widths widths = { SPLIT_VALUE_WIDTH, widest_unit(&block->counters, NARROWEST_UNIT) };

	for (size_t i = block->metrics.first; i < block->metrics.end; i++)
		if (has_own_line(block, table_row(block->metrics.table, i)))
			widths.unit = widest_unit(
				&(struct row_span){ block->metrics.table, i, i + 1 }, widths.unit);
	for (size_t i = block->counters.first; i < block->counters.end; i++) {
		const struct row *counter = table_row(block->counters.table, i);
		const struct row *metric = count_block_metric(block, counter, NULL);
		struct remarks remarks = { "" };

		if (metric) {
			struct value value = row_value(metric);

			add_remark(&remarks, "%s%s%s %s",
				   figure_fixed(value.number, metric_decimals(metric)).text,
				   value.unit && *value.unit != '%' ? " " : "", value.unit ?: "",
				   row_text(metric, "name") ?: "");
		}
		if (row_text(counter, "pmu"))
			add_remark(&remarks, "on %s", row_text(counter, "pmu"));
		add_caveats(&remarks, counter);
		print_place(screen, counter, place_width);
		print_value(screen, counter, widths, counter_decimals(counter));
		end_line(screen, row_text(counter, "event"), SPLIT_EVENT_WIDTH, STYLE_FAINT,
			 &remarks);
	}
	for (size_t i = block->metrics.first; i < block->metrics.end; i++) {
		const struct row *metric = table_row(block->metrics.table, i);

		if (!has_own_line(block, metric))
			continue;
		print_place(screen, metric, place_width);
		print_metric(screen, metric, widths);
	}
}

static int widest_place(const struct result *result)
{
	struct count_block block = { 0 };
	int width = 0;

	while (count_block_next(result, &block))
		width = max_of(width, screen_text_width(count_row_place(block.label).text));
	return min_of(width, WIDEST_PLACE);
}

void section_counts(struct screen *screen, const struct result *result)
{
	struct count_block block = { 0 };

	if (!count_block_next(result, &block))
		return;
	screen_heading(screen, "Counters");
	print_total(screen, &block, false);
}

static void print_times(struct screen *screen, const struct row *run, bool with_elapsed)
{
	static const struct {
		const char *key, *label;
	} times[] = { { "elapsed_seconds", "elapsed" },
		      { "user_seconds", "in user space" },
		      { "system_seconds", "in the kernel" } };
	double spread = row_number(run, "spread_percent"), repeats = row_number(run, "repeats");
	struct remarks line = { "" };

	for (size_t i = !with_elapsed; i < ARRAY_SIZE(times); i++)
		if (!isnan(row_number(run, times[i].key)))
			add_remark(&line, "%s %s",
				   figure_seconds(row_number(run, times[i].key)).text,
				   times[i].label);
	if (repeats > 1)
		add_remark(&line, "mean of %s runs +-%s%%", figure_count(repeats).text,
			   figure_fixed(spread, 2).text);
	if (!*line.text)
		return;
	screen_space(screen, 2);
	screen_wrap(screen, STYLE_PLAIN, 2, line.text);
}

/* A file's runs are in "runs", counting from 1. */
static void print_file_run(struct screen *screen, const struct result *result, double number)
{
	const struct table *runs = result_find_table(result, "runs");
	const struct row *run =
		table_row(runs, number >= 1 && number < 1e9 ? (size_t)number - 1 : 0);

	if (!row_text(run, "target") && table_length(runs) <= 1)
		return;
	if (screen->started)
		screen_end_line(screen);
	if (table_length(runs) > 1)
		screen_printf(screen, STYLE_STRONG, "Run %.0f%s", number,
			      row_text(run, "target") ? ": " : "");
	screen_rest(screen, STYLE_STRONG, FIT_LEFT, row_text(run, "target"));
	screen_end_line(screen);
	print_times(screen, run, true);
}

static void print_block_heading(struct screen *screen, const struct count_block *block)
{
	const char *cgroup = row_text(block->label, "cgroup");

	if (screen->started)
		screen_end_line(screen);
	screen_text(screen, STYLE_HEADING, has_rows(&block->counters) ? "Counters" : "Metrics");
	screen_text(screen, STYLE_HEADING, cgroup ? " of cgroup " : NULL);
	screen_rest(screen, STYLE_HEADING, FIT_PATH, cgroup);
	screen_end_line(screen);
}

void line_cgroup(struct screen *screen, const struct table *table, size_t index)
{
	const struct row *row = table_row(table, index);
	const struct row *other = table_row(table, index ? index - 1 : table_length(table) - 1);

	if (!row_text(row, "cgroup") || rows_share_text(row, other, "cgroup"))
		return;
	screen_text(screen, STYLE_STRONG, "  cgroup ");
	screen_rest(screen, STYLE_STRONG, FIT_PATH, row_text(row, "cgroup"));
	screen_end_line(screen);
}

static void print_blocks(struct screen *screen, const struct result *result, bool continued)
{
	int place_width = widest_place(result);
	struct count_block block = { 0 };

	for (const struct row *last = NULL; count_block_next(result, &block); last = block.label) {
		const struct row *row = block.label;
		bool new_run = !last || row_number(row, "run") > row_number(last, "run");
		bool interval = !isnan(row_number(row, "time"));
		bool split = *count_row_place(row).text || interval;

		if (new_run)
			print_file_run(screen, result, row_number(row, "run"));
		if ((new_run && !(continued && interval)) || !rows_share_text(row, last, "cgroup"))
			print_block_heading(screen, &block);
		if (split)
			print_split(screen, &block, place_width);
		else
			print_total(screen, &block, true);
	}
}

void view_stat(struct screen *screen, const struct result *result,
	       const struct render_options *options)
{
	const struct row *run = row_find_child(result_top(result), "run");

	screen->started |= options->continued;
	section_run(screen, result);
	print_times(screen, run, false);
	print_blocks(screen, result, options->continued);
	section_regions(screen, result);
	section_findings(screen, result, 0);
	section_notes(screen, result);
}
