/* Misses by their kind: how many, how slow, and where. */
#include "render/text/memory/parts.h"

#define SHOWN_ROWS 5
#define BAR_WIDTH 20

static const char *title_of(const char *kind)
{
	static const char *const titles[][2] = {
		{ "l1", "L1 misses" },
		{ "llc", "LLC misses" },
		{ "tlb", "TLB misses" },
		{ "remote", "Remote accesses" },
		{ "long-latency", "Long loads" },
		{ "time", "Time in accesses" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		if (kind && text_equal(kind, titles[i][0]))
			return titles[i][1];
	return kind ?: "";
}

static void draw_sum(struct screen *screen, const char *name, const struct row *row, double percent)
{
	screen_space(screen, 2);
	screen_cell(screen, STYLE_PLAIN, FIT_LEFT, 28, name);
	screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, 11,
		    figure_count(row_number(row, "samples")).text);
	screen_cell(screen, STYLE_STRONG, FIT_RIGHT, 8, figure_percent(percent).text);
	if (row_number(row, "mean_latency") >= 0) {
		screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, 9,
			    figure_count(row_number(row, "mean_latency")).text);
		screen_text(screen, STYLE_FAINT, " cycles each");
	}
	screen_end_line(screen);
}

static void section_totals(struct screen *screen, const struct result *result)
{
	const struct table *totals = result_find_table(result, "miss_totals");
	char name[64];

	if (table_length(totals))
		screen_heading(screen, "Of all samples");
	for (size_t i = 0; i < table_length(totals); i++) {
		const struct row *total = table_row(totals, i);

		text_copy(name, sizeof(name), title_of(row_text(total, "kind")));
		if (row_text_is(total, "kind", "long-latency"))
			snprintf(name, sizeof(name), "Loads of %.0f cycles or more",
				 row_number(memory_of(result), "long_latency_cycles"));
		draw_sum(screen, name, total, row_number(total, "percent"));
	}
}

static void section_levels(struct screen *screen, const struct result *result)
{
	const struct table *levels = result_find_table(result, "levels");
	char name[64];

	if (table_length(levels))
		screen_heading(screen, "Served by");
	for (size_t i = 0; i < table_length(levels); i++) {
		const struct row *level = table_row(levels, i);

		snprintf(name, sizeof(name), "%-6s %s", row_text(level, "op") ?: "",
			 row_text(level, "level") ?: "(not reported)");
		draw_sum(screen, name, level,
			 100 * row_number(level, "samples") /
				 row_number(memory_of(result), "samples"));
	}
}

static void section_latencies(struct screen *screen, const struct result *result)
{
	const struct table *bins = result_find_table(result, "latencies");
	double all = 0;
	char range[64];

	if (table_length(bins))
		screen_heading(screen, "Latency of loads, in cycles");
	for (size_t i = 0; i < table_length(bins); i++)
		all += row_number(table_row(bins, i), "samples");
	for (size_t i = 0; i < table_length(bins); i++) {
		const struct row *bin = table_row(bins, i);
		double samples = row_number(bin, "samples");

		snprintf(range, sizeof(range), "%.0f-%.0f", row_number(bin, "from_cycles"),
			 row_number(bin, "to_cycles"));
		screen_space(screen, 2);
		screen_cell(screen, STYLE_PLAIN, FIT_LEFT, 28, range);
		screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, 11, figure_count(samples).text);
		screen_cell(screen, STYLE_STRONG, FIT_RIGHT, 8,
			    figure_percent(100 * samples / all).text);
		screen_space(screen, 2);
		screen_bar(screen, STYLE_ACCENT, BAR_WIDTH, 100 * samples / all);
		screen_end_line(screen);
	}
}

static void draw_group(struct screen *screen, const struct row *row, const char *key)
{
	const char *field = row_text(row, "field");

	screen_cell(screen, STYLE_STRONG, FIT_RIGHT, 8,
		    figure_percent(row_number(row, "percent")).text);
	screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, 10,
		    figure_count(row_number(row, "samples")).text);
	screen_space(screen, 2);
	if (text_equal(key, "binary")) {
		screen_rest(screen, STYLE_PLAIN, FIT_LEFT, row_text(row, "dso") ?: "(unknown)");
	} else if (text_equal(key, "object")) {
		screen_rest(screen, STYLE_PLAIN, FIT_PATH, row_text(row, "object") ?: "(unknown)");
	} else {
		if (text_equal(key, "instruction"))
			screen_cell(screen, STYLE_FAINT, FIT_LEFT, 19, row_text(row, "ip"));
		draw_code(screen, row);
		if (field && screen->column + 2 + screen_text_width(field) <= screen->width) {
			screen_space(screen, 2);
			screen_text(screen, STYLE_ACCENT, field);
		}
	}
	screen_end_line(screen);
}

static void section_ranking(struct screen *screen, const struct result *result, const char *kind,
			    const char *key, size_t rows)
{
	bool by_instruction = text_equal(key, "instruction");
	const struct table *table =
		result_find_table(result, by_instruction ? "misses" : "miss_groups");
	char title[96];
	size_t count = 0;

	snprintf(title, sizeof(title), "%s, by %s", title_of(kind), key);
	for (size_t i = 0; i < table_length(table); i++) {
		const struct row *row = table_row(table, i);

		if (!row_text_is(row, "kind", kind) ||
		    (!by_instruction && !row_text_is(row, "by", key)))
			continue;
		if (!count)
			screen_heading(screen, title);
		if (count++ < rows)
			draw_group(screen, row, key);
	}
}

void view_mem_misses(struct screen *screen, const struct result *result,
		     const struct render_options *options)
{
	const struct table *totals = result_find_table(result, "miss_totals");
	const struct table *keys = row_find_table(memory_of(result), "sort");

	section_memory_source(screen, result);
	section_totals(screen, result);
	section_levels(screen, result);
	section_latencies(screen, result);
	for (size_t i = 0; i < table_length(totals); i++)
		for (size_t j = 0; j < table_length(keys); j++)
			section_ranking(screen, result,
					row_text(table_row(totals, i), "kind") ?: "",
					row_text(table_row(keys, j), "key") ?: "",
					options->rows ?: SHOWN_ROWS);
	section_findings(screen, result, 0);
	section_notes(screen, result);
}
