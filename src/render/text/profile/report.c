#include <math.h>

#include "base/clock.h"
#include "base/figure.h"
#include "base/text.h"
#include "render/text/profile/profile.h"
#include "result/compare.h"
#include "stream/recording.h"

#define SHOWN_ROWS 25
#define SHOWN_BRANCHES 15

struct sentence {
	char text[512];
};

PRINTF_LIKE(3, 4)
static void add_clause(struct sentence *sentence, double figure, const char *format, ...)
{
	size_t used = strlen(sentence->text);
	va_list args;

	if (isnan(figure) || used + 3 > sizeof(sentence->text))
		return;
	if (used)
		used = (size_t)(stpcpy(sentence->text + used, ", ") - sentence->text);
	va_start(args, format);
	vsnprintf(sentence->text + used, sizeof(sentence->text) - used, format, args);
	va_end(args);
}

static void section_recording(struct screen *screen, const struct result *result)
{
	const struct row *top = result_top(result), *sampling = row_find_child(top, "sampling");
	const char *target = row_text(row_find_child(top, "run"), "target");
	double samples = row_number(sampling, "samples"),
	       lost = row_number(sampling, "lost_samples");
	double sampled = row_number(sampling, "sampled_percent");
	struct sentence sentence = { "" };

	screen_text(screen, STYLE_STRONG, target ? NULL : "Recording ");
	screen_rest(screen, STYLE_STRONG, target ? FIT_LEFT : FIT_PATH,
		    target ?: row_text(row_find_child(top, "recording"), "path"));
	screen_end_line(screen);
	add_clause(&sentence, samples, "%s sample%s", figure_count(samples).text,
		   samples == 1 ? "" : "s");
	add_clause(&sentence, lost, "%s lost", lost > 0 ? figure_count(lost).text : "none");
	add_clause(&sentence, sampled, "standing for %s of %s of CPU time",
		   figure_percent(sampled).text,
		   figure_seconds(row_number(sampling, "cpu_seconds")).text);
	screen_wrap(screen, STYLE_PLAIN, 0, sentence.text);
}

/* Events of one name, as a hybrid CPU has, share their rows, and so their heading. */
static double sum_of(const struct table *events, const char *name, const char *key)
{
	double sum = NAN;

	for (size_t i = 0; i < table_length(events); i++) {
		double number = row_number(table_row(events, i), key);

		if (row_text_is(table_row(events, i), "event", name) && !isnan(number))
			sum = isnan(sum) ? number : sum + number;
	}
	return sum;
}

/* The same for a percentage of their samples. */
static double mean_of(const struct table *events, const char *name, const char *key)
{
	double sum = 0, samples = 0;

	for (size_t i = 0; i < table_length(events); i++) {
		const struct row *event = table_row(events, i);

		if (!row_text_is(event, "event", name) || isnan(row_number(event, key)))
			continue;
		sum += row_number(event, key) * row_number(event, "samples");
		samples += row_number(event, "samples");
	}
	return sum / samples;
}

static void draw_kept(struct screen *screen, const struct table *events, const char *name)
{
	const struct row *event = table_find_row(events, "event", name);
	double kept = sum_of(events, name, "kept_samples");
	double percent = 100 * sum_of(events, name, "kept_period") / sum_of(events, name, "period");

	if (isnan(kept))
		return;
	screen_printf(screen, STYLE_PLAIN, "The filters keep %s sample%s (%s). Shares are of %s.",
		      figure_count(kept).text, kept == 1 ? "" : "s", figure_percent(percent).text,
		      row_text_is(event, "shares_of", "kept") ? "what is kept" : "everything");
	screen_end_line(screen);
}

static void draw_event_heading(struct screen *screen, const struct table *events, const char *name)
{
	const struct row *event = table_find_row(events, "event", name);
	double period = sum_of(events, name, "period"), samples = sum_of(events, name, "samples");
	double named = mean_of(events, name, "named_percent");
	double whole = mean_of(events, name, "whole_stacks_percent");
	bool in_ns = row_text_is(event, "unit", "ns");
	struct sentence sentence = { "" };

	add_clause(&sentence, samples, "%s sample%s", figure_count(samples).text,
		   samples == 1 ? "" : "s");
	add_clause(&sentence, period, "%s%s",
		   (in_ns ? figure_seconds(period / NS_PER_S) : figure_short(period)).text,
		   in_ns       ? "" :
		   period == 1 ? " event" :
				 " events");
	if (row_flag(event, "user_only") && !text_equal(name, RECORDED_OFF_CPU))
		add_clause(&sentence, 0, "user code only");
	add_clause(&sentence, named, "%s named", figure_percent(named).text);
	add_clause(&sentence, whole, "%s whole stacks", figure_percent(whole).text);
	screen_end_line(screen);
	screen_cell(screen, STYLE_HEADING, FIT_LEFT,
		    min_of(screen_text_width(name), screen->width - 2), name);
	screen_text(screen, STYLE_HEADING, ":");
	screen_space(screen, 1);
	screen_wrap(screen, STYLE_PLAIN, 2, sentence.text);
	draw_kept(screen, events, name);
}

static void section_event(struct screen *screen, const struct result *result, struct row_range rows,
			  const struct render_options *options)
{
	const struct row *first = table_row(rows.table, rows.first);
	const struct table *events = result_find_table(result, "events");
	const char *name = row_text(first, "event") ?: "";
	const struct row *event = table_find_row(events, "event", name);
	const struct row *tree =
		table_find_row(result_find_table(result, "call_trees"), "event", name);
	const char *leader = row_text(event, "leader");

	/* The members of a group that gives ratios are in their leader's columns. */
	if (leader && row_field(table_find_row(rows.table, "event", leader), "ratio_quality"))
		return;
	draw_event_heading(screen, events, name);
	if (result_find_table(result, "callers") || result_find_table(result, "callees"))
		return;
	/* Ranked by their own samples, functions that only call come last and are in the tree. */
	if (!options->rows && !row_text_is(result_top(result), "ranked_by", "total"))
		while (rows.end > rows.first + 1 &&
		       row_number(table_row(rows.table, rows.end - 1), "samples") == 0)
			rows.end--;
	section_ranking(screen, rows, options->rows ?: SHOWN_ROWS,
			text_equal(name, RECORDED_OFF_CPU));
	if (tree && !leader && row_field(first, "total_percent") && !options->no_calls)
		section_call_tree(screen, tree, options->call_percent);
}

static void draw_branch_end(struct screen *screen, const struct row *row, const char *symbol,
			    const char *dso, int width)
{
	screen_space(screen, 2);
	screen_cell(screen, STYLE_PLAIN, FIT_NAME, width,
		    row_text(row, symbol) ?: row_text(row, dso));
}

static void section_branches(struct screen *screen, const struct table *branches, size_t most)
{
	int width = (screen->width - 20) / 2;

	if (!table_length(branches))
		return;
	screen_heading(screen, "Taken branches");
	screen_printf(screen, STYLE_FAINT, "%7s%9s  %-*s  To", "Share", "Mispred.", width, "From");
	screen_end_line(screen);
	for (size_t i = 0; i < min_of(most, table_length(branches)); i++) {
		const struct row *row = table_row(branches, i);

		screen_cell(screen, STYLE_STRONG, FIT_RIGHT, 7,
			    figure_percent(row_number(row, "percent")).text);
		screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, 9,
			    figure_percent(row_number(row, "mispredicted_percent")).text);
		draw_branch_end(screen, row, "from_symbol", "from_dso", width);
		draw_branch_end(screen, row, "to_symbol", "to_dso", width);
		screen_end_line(screen);
	}
	line_rows_left(screen, table_length(branches) - min_of(most, table_length(branches)));
}

void view_report(struct screen *screen, const struct result *result,
		 const struct render_options *options)
{
	const struct table *profile = result_find_table(result, "profile");

	section_recording(screen, result);
	if (!table_length(profile) &&
	    row_number(row_find_child(result_top(result), "sampling"), "samples") > 0)
		screen_wrap(screen, STYLE_WARNING, 0, "No sample passes the filters.");
	for (size_t first = 0; first < table_length(profile);) {
		struct row_range rows = rows_alike(profile, first, "event");

		section_event(screen, result, rows, options);
		first = rows.end;
	}
	section_relatives(screen, result_find_table(result, "callers"), "Callers",
			  options->call_percent);
	section_relatives(screen, result_find_table(result, "callees"), "Callees",
			  options->call_percent);
	section_branches(screen, result_find_table(result, "branches"),
			 options->rows ?: SHOWN_BRANCHES);
	section_notes(screen, result);
}
