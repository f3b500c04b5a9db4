/* `mem stat`: tables for a whole run, and a line for each interval or place. */
#include <math.h>

#include "base/figure.h"
#include "base/text.h"
#include "render/count_rows.h"
#include "render/text/views.h"
#include "result/compare.h"

#define LABEL_WIDTH 24
#define FIGURE_WIDTH 13
#define PLACE_WIDTH 12
#define SERIES_WIDTH 8

static const struct level {
	const char *prefix, *label, *brief;
} levels[] = {
	{ "l1i", "L1 instructions", "L1I" },
	{ "l1d", "L1 data", "L1D" },
	{ "l2", "L2", "L2" },
	{ "l3", "Last level", "LLC" },
	{ "itlb", "Instruction TLBs", "iTLB" },
	{ "dtlb", "Data TLBs", "dTLB" },
};

/* The metrics of one interval and place. */
struct period {
	const struct table *metrics;
	size_t first, end;
	const char *pmu; /* the type of core being shown, on a hybrid CPU */
	bool scaled, estimated, machine_wide, user_only; /* of any figure that was shown */
};

static double figure_of(struct period *period, const char *prefix, const char *suffix)
{
	char name[64];

	snprintf(name, sizeof(name), "%s%s", prefix, suffix);
	for (size_t i = period->first; i < period->end; i++) {
		const struct row *row = table_row(period->metrics, i);
		const char *pmu = row_text(row, "pmu");

		if (!row_text_is(row, "name", name) ||
		    (pmu && period->pmu && !text_equal(pmu, period->pmu)))
			continue;
		period->scaled |= row_quality(row) == QUALITY_SCALED;
		period->estimated |= row_quality(row) == QUALITY_ESTIMATED;
		period->machine_wide |= row_flag(row, "machine_wide");
		period->user_only |= row_flag(row, "user_only");
		return row_number(row, "value");
	}
	return NAN;
}

static void print_cells(struct screen *screen, enum style style, const char *label,
			const char *const *cells, size_t count)
{
	screen_space(screen, 2);
	screen_cell(screen, style, FIT_LEFT, LABEL_WIDTH, label);
	for (size_t i = 0; i < count; i++)
		screen_cell(screen, style, FIT_RIGHT, FIGURE_WIDTH, cells[i]);
	screen_end_line(screen);
}

static void print_caveats(struct screen *screen, struct period *period, const char *whose)
{
	const struct {
		bool holds;
		const char *text;
	} caveats[] = {
		{ period->scaled, "Scaled: the events took turns on the counters." },
		{ period->estimated, "Estimated: the vendor calls these counts approximate." },
		{ period->user_only, "User space only." },
		{ period->machine_wide, whose },
	};

	for (size_t i = 0; i < ARRAY_SIZE(caveats); i++) {
		if (!caveats[i].holds)
			continue;
		screen_space(screen, 2);
		screen_wrap(screen, STYLE_FAINT, 2, caveats[i].text);
	}
	period->scaled = period->estimated = period->machine_wide = period->user_only = false;
}

static void print_caches(struct screen *screen, struct period *period)
{
	static const char *const titles[] = { "accesses", "misses", "hit rate", "per 1k instr" };
	char heading[64];

	snprintf(heading, sizeof(heading), "Caches%s%s", period->pmu ? " of " : "",
		 period->pmu ?: "");
	screen_heading(screen, heading);
	print_cells(screen, STYLE_FAINT, "", titles, ARRAY_SIZE(titles));
	for (const struct level *level = levels; level < levels + ARRAY_SIZE(levels); level++) {
		struct figure accesses =
			figure_short(figure_of(period, level->prefix, "_accesses"));
		struct figure misses = figure_short(figure_of(period, level->prefix, "_misses"));
		struct figure hits = figure_percent(figure_of(period, level->prefix, "_hit_rate"));
		struct figure mpki = figure_fixed(figure_of(period, level->prefix, "_mpki"), 2);

		print_cells(screen, STYLE_PLAIN, level->label,
			    (const char *[]){ accesses.text, misses.text, hits.text, mpki.text },
			    4);
	}
	print_caveats(screen, period, "The last level is counted for the whole machine.");
}

static void print_shares(struct screen *screen, struct period *period)
{
	static const char *const shares[][2] = {
		{ "cross_die_share", "of the traffic beyond the caches crosses to another die" },
		{ "cross_socket_share",
		  "of the traffic beyond the caches crosses to another socket" },
		{ "split_share", "of the loads straddle two cache lines" },
	};
	size_t shown = 0;

	for (size_t i = 0; i < ARRAY_SIZE(shares); i++) {
		double percent = figure_of(period, shares[i][0], "");

		if (isnan(percent))
			continue;
		if (!shown++)
			screen_end_line(screen);
		screen_cell(screen, STYLE_STRONG, FIT_RIGHT, 7, figure_percent(percent).text);
		screen_space(screen, 1);
		screen_wrap(screen, STYLE_PLAIN, screen->column, shares[i][1]);
	}
	period->scaled = period->user_only = false;
	print_caveats(screen, period, "That traffic is the whole machine's.");
}

static void print_rates(struct screen *screen, enum style style, const char *label, double read,
			double write, double both)
{
	struct figure rates[] = { figure_fixed(read / 1e9, 2), figure_fixed(write / 1e9, 2),
				  figure_fixed(both / 1e9, 2) };

	print_cells(screen, style, label,
		    (const char *[]){ rates[0].text, rates[1].text, rates[2].text }, 3);
}

/* A single socket or node would repeat the total, and so would nodes that are the sockets. */
static void print_places(struct screen *screen, const struct table *places, size_t more_than)
{
	for (size_t i = 0; table_length(places) > more_than && i < table_length(places); i++) {
		const struct row *row = table_row(places, i);
		const char *channel = row_text(row, "channel");
		double socket = row_number(row, "socket");
		char label[96];

		if (channel)
			snprintf(label, sizeof(label), " S%.0f %s", socket,
				 text_after(channel, "uncore_") ?: channel);
		else if (isnan(socket))
			snprintf(label, sizeof(label), "Node %.0f", row_number(row, "node"));
		else
			snprintf(label, sizeof(label), "Socket %.0f", socket);
		print_rates(screen, channel ? STYLE_FAINT : STYLE_PLAIN, label,
			    row_number(row, "read_bytes_per_second"),
			    row_number(row, "write_bytes_per_second"),
			    row_number(row, "bytes_per_second"));
	}
}

static void print_memory(struct screen *screen, const struct result *result, struct period *period)
{
	const struct table *sockets = result_find_table(result, "memory_sockets");
	double read = figure_of(period, "dram_read_bandwidth", "") * 1e6;
	double write = figure_of(period, "dram_write_bandwidth", "") * 1e6;
	double both = figure_of(period, "dram_bandwidth", "") * 1e6;

	if (isnan(read) && isnan(write) && isnan(both))
		return;
	screen_heading(screen, "Memory, in GB/s");
	print_cells(screen, STYLE_FAINT, "", (const char *[]){ "read", "write", "total" }, 3);
	print_rates(screen, STYLE_STRONG, "All", read, write, both);
	print_places(screen, sockets, 1);
	print_places(screen, result_find_table(result, "memory_nodes"), table_length(sockets));
	print_places(screen, result_find_table(result, "memory_channels"), 1);
	print_caveats(screen, period, "This is the whole machine's traffic.");
}

static void print_total(struct screen *screen, const struct result *result, struct period *period)
{
	/* Each type of core has one CPI. */
	for (size_t i = period->first; i < period->end; i++) {
		const struct row *row = table_row(period->metrics, i);

		if (!row_text_is(row, "name", "cpi") || !row_text(row, "pmu"))
			continue;
		period->pmu = row_text(row, "pmu");
		print_caches(screen, period);
		print_shares(screen, period);
	}
	if (!period->pmu) {
		print_caches(screen, period);
		print_shares(screen, period);
	}
	print_memory(screen, result, period);
}

static bool has_only_total(struct period *period)
{
	return isnan(figure_of(period, "dram_read_bandwidth", "")) &&
	       !isnan(figure_of(period, "dram_bandwidth", ""));
}

static void print_series_titles(struct screen *screen, bool only_total)
{
	screen_move_to(screen, PLACE_WIDTH + 4);
	screen_text(screen, STYLE_HEADING, "misses in 1,000 instructions (~ scaled)");
	screen_move_to(screen, PLACE_WIDTH + (int)ARRAY_SIZE(levels) * SERIES_WIDTH + 4);
	screen_text(screen, STYLE_HEADING, "memory, GB/s");
	screen_end_line(screen);
	screen_space(screen, PLACE_WIDTH);
	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		screen_cell(screen, STYLE_FAINT, FIT_RIGHT, SERIES_WIDTH, levels[i].brief);
	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, SERIES_WIDTH, "read");
	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, SERIES_WIDTH, only_total ? "total" : "write");
	screen_end_line(screen);
}

static void print_series_line(struct screen *screen, struct period *period)
{
	const struct row *label = table_row(period->metrics, period->first);
	double time = row_number(label, "time");
	const char *last = has_only_total(period) ? "dram_bandwidth" : "dram_write_bandwidth";
	char place[128];

	snprintf(place, sizeof(place), "%s %s", isnan(time) ? "" : figure_fixed(time, 3).text,
		 count_row_place(label).text);
	screen_cell(screen, STYLE_ACCENT, FIT_RIGHT, PLACE_WIDTH, place);
	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, SERIES_WIDTH,
			    figure_fixed(figure_of(period, levels[i].prefix, "_mpki"), 2).text);
	screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, SERIES_WIDTH,
		    figure_fixed(figure_of(period, "dram_read_bandwidth", "") / 1e3, 2).text);
	screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, SERIES_WIDTH,
		    figure_fixed(figure_of(period, last, "") / 1e3, 2).text);
	screen_text(screen, STYLE_FAINT, period->scaled || period->estimated ? " ~" : "");
	screen_end_line(screen);
}

void view_mem_stat(struct screen *screen, const struct result *result,
		   const struct render_options *options)
{
	const struct table *metrics = result_find_table(result, "metrics");
	size_t length = table_length(metrics);

	screen->started |= options->continued;
	section_run(screen, result);
	for (size_t first = 0, end = 0; first < length; first = end) {
		const struct row *label = table_row(metrics, first);

		while (end < length && rows_share_block(label, table_row(metrics, end)))
			end++;

		struct period period = { metrics, first, end };

		if (end - first == length && isnan(row_number(label, "time"))) {
			print_total(screen, result, &period);
			continue;
		}
		if (!first && !options->continued)
			print_series_titles(screen, has_only_total(&period));
		line_cgroup(screen, metrics, first);
		print_series_line(screen, &period);
	}
	section_findings(screen, result, 0);
	section_notes(screen, result);
}
