/* Regions and functions: each event's total and cost per call, then each thread's share. */
#include <math.h>

#include "base/figure.h"
#include "base/text.h"
#include "render/count_rows.h"
#include "render/text/views.h"
#include "result/compare.h"

#define INDENT 2
#define EVENT_WIDTH 22
#define TOTAL_WIDTH 16
#define CALL_WIDTH 10
#define THREAD_WIDTH 8
#define THREAD_EVENTS 4
#define THREAD_VALUE_WIDTH 15
#define THREADS_SHOWN 16
#define MOST_IN_FULL 1e7

/* Above this share of a call, the markers' own cost deserves a warning. */
#define NOTABLE_OVERHEAD 0.1

static struct figure amount(const struct row *row, double number, bool in_full)
{
	const char *unit = row_text(row, "unit") ?: "";

	if (text_equal(unit, "msec") || text_equal(unit, "ns"))
		return figure_seconds(number / (text_equal(unit, "ns") ? 1e9 : 1e3));
	if (number < 100 && number != floor(number))
		return figure_fixed(number, 2);
	return in_full || number < MOST_IN_FULL ? figure_count(number) : figure_short(number);
}

static void print_heads(struct screen *screen)
{
	static const char *const heads[] = { "per call", "min", "max" };

	screen_move_to(screen, INDENT + EVENT_WIDTH);
	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, TOTAL_WIDTH, "total");
	for (size_t i = 0; i < ARRAY_SIZE(heads); i++)
		screen_cell(screen, STYLE_FAINT, FIT_RIGHT, CALL_WIDTH, heads[i]);
	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, CALL_WIDTH, "overhead");
	screen_end_line(screen);
}

/* False if the value is absent, which is then all that it prints. */
static bool print_total(struct screen *screen, const struct row *row, int width)
{
	struct value value = row_value(row);

	if (value_present(value))
		screen_cell(screen, STYLE_STRONG, FIT_RIGHT, width,
			    amount(row, value.number, width >= TOTAL_WIDTH || value.number < 1e10)
				    .text);
	else
		screen_cell(screen, STYLE_FAINT, FIT_RIGHT, width,
			    value.quality == QUALITY_UNSUPPORTED ? "not supported" : "not counted");
	return value_present(value);
}

static void print_event(struct screen *screen, const struct row *row)
{
	double per_call = row_value(row).number / row_number(row, "calls");
	double overhead = row_number(row, "overhead");
	const double figures[] = { per_call, row_number(row, "min"), row_number(row, "max") };

	screen_space(screen, INDENT);
	screen_cell(screen, STYLE_PLAIN, FIT_LEFT, EVENT_WIDTH, row_text(row, "event"));
	if (print_total(screen, row, TOTAL_WIDTH)) {
		for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
			screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, CALL_WIDTH,
				    amount(row, figures[i], false).text);
		screen_cell(screen,
			    overhead > NOTABLE_OVERHEAD * per_call ? STYLE_WARNING : STYLE_FAINT,
			    FIT_RIGHT, CALL_WIDTH, amount(row, overhead, false).text);
	}
	screen_end_line(screen);
	if (row_quality(row) != QUALITY_SCALED)
		return;
	screen_move_to(screen, 2 * INDENT);
	screen_printf(screen, STYLE_FAINT, "scaled from %.0f%% of the time",
		      fmin(row_number(row, "running_percent"), 99));
	screen_end_line(screen);
}

static void print_title(struct screen *screen, const struct row *row)
{
	double calls = row_number(row, "calls"), threads = row_number(row, "threads");
	double recursive = row_number(row, "recursive_calls");
	bool children = !text_equal(row_text(row, "covers") ?: "thread", "thread");
	char more[96] = "", line[256];

	if (screen->started)
		screen_end_line(screen);
	screen_text(screen, STYLE_HEADING,
		    row_field(row, "probe_seconds") ? "Function " : "Region ");
	screen_rest(screen, STYLE_HEADING, FIT_LEFT, row_text(row, "region"));
	screen_end_line(screen);
	if (recursive > 0)
		snprintf(more, sizeof(more), " (and %s within them)", figure_count(recursive).text);
	snprintf(line, sizeof(line), "%s call%s%s on %s thread%s, %s child threads and processes",
		 figure_count(calls).text, calls == 1 ? "" : "s", more, figure_count(threads).text,
		 threads == 1 ? "" : "s", children ? "with" : "without");
	screen_space(screen, INDENT);
	screen_wrap(screen, STYLE_PLAIN, INDENT, line);
}

static void print_metrics(struct screen *screen, const struct result *result, const struct row *sum)
{
	const struct table *metrics = result_find_table(result, "metrics");
	const struct row *metric;

	for (size_t i = 0; (metric = table_row(metrics, i)); i++) {
		struct value value = row_value(metric);

		if (!rows_share_text(metric, sum, "region") || !value_present(value))
			continue;
		screen_move_to(screen, INDENT + EVENT_WIDTH);
		screen_cell(screen, STYLE_STRONG, FIT_RIGHT, TOTAL_WIDTH,
			    figure_fixed(value.number, 2).text);
		screen_printf(screen, STYLE_PLAIN, "%s%s %s%s",
			      value.unit && *value.unit != '%' ? " " : "", value.unit ?: "",
			      row_text(metric, "label") ?: "",
			      value.quality == QUALITY_SCALED ? ", scaled" : "");
		screen_end_line(screen);
	}
}

/* The rows of one thread from @first on, as a line or as its heads. Gives the index after them. */
static size_t print_thread(struct screen *screen, const struct table *counters, size_t first,
			   bool heads)
{
	const struct row *label = table_row(counters, first), *row;
	double tid = row_number(label, "tid");
	char name[32] = "others";
	size_t shown = 0, i = first;

	if (!isnan(tid))
		snprintf(name, sizeof(name), "%.0f", tid);
	screen_space(screen, INDENT);
	screen_cell(screen, heads ? STYLE_FAINT : STYLE_ACCENT, FIT_LEFT, THREAD_WIDTH,
		    heads ? "thread" : name);
	screen_cell(screen, heads ? STYLE_FAINT : STYLE_PLAIN, FIT_RIGHT, CALL_WIDTH,
		    heads ? "calls" : amount(NULL, row_number(label, "calls"), false).text);
	for (; (row = table_row(counters, i)) && rows_share_block(row, label); i++) {
		const char *event = row_text(row, "event") ?: "";
		int width = min_of(screen_text_width(event), THREAD_VALUE_WIDTH - 1);

		if (row_quality(row) == QUALITY_UNSUPPORTED || shown++ >= THREAD_EVENTS)
			continue;
		if (heads) {
			screen_space(screen, THREAD_VALUE_WIDTH - width);
			screen_cell(screen, STYLE_FAINT, FIT_LEFT, width, event);
		} else {
			print_total(screen, row, THREAD_VALUE_WIDTH);
		}
	}
	screen_end_line(screen);
	return i;
}

static void print_threads(struct screen *screen, const struct result *result, const struct row *sum)
{
	const struct table *counters = result_find_table(result, "counters");
	double threads = row_number(sum, "threads");

	for (size_t i = 0, shown = 0; i < table_length(counters) && shown < THREADS_SHOWN;) {
		if (!row_text(table_row(counters, i), "region") ||
		    !rows_share_text(table_row(counters, i), sum, "region")) {
			i++;
			continue;
		}
		if (shown++ == 0) {
			screen_end_line(screen);
			print_thread(screen, counters, i, true);
		}
		i = print_thread(screen, counters, i, false);
	}
	if (threads <= THREADS_SHOWN)
		return;
	screen_printf(screen, STYLE_FAINT, "  %s more threads are in --format json",
		      figure_count(threads - THREADS_SHOWN).text);
	screen_end_line(screen);
}

static void print_probe_cost(struct screen *screen, const struct row *sum)
{
	double seconds = row_number(sum, "probe_seconds");
	double calls = row_number(sum, "calls") + row_number(sum, "recursive_calls");

	if (isnan(seconds))
		return;
	screen_printf(screen, STYLE_FAINT, "  The probes cost about %s a call, %s in all.",
		      figure_seconds(seconds).text, figure_seconds(seconds * calls).text);
	screen_end_line(screen);
}

void section_regions(struct screen *screen, const struct result *result)
{
	const struct table *sums = result_find_table(result, "regions");
	const struct row *sum;

	for (size_t i = 0; (sum = table_row(sums, i)); i++) {
		const struct row *next = table_row(sums, i + 1);

		if (i == 0 || !rows_share_text(sum, table_row(sums, i - 1), "region")) {
			print_title(screen, sum);
			print_heads(screen);
		}
		print_event(screen, sum);
		if (next && rows_share_text(sum, next, "region"))
			continue;
		print_metrics(screen, result, sum);
		print_probe_cost(screen, sum);
		if (row_number(sum, "threads") > 1)
			print_threads(screen, result, sum);
	}
}
