/* The matrix of nodes, and the processes and regions behind it. */
#include "render/text/memory/parts.h"

#define SHOWN_REGIONS 3
#define CELL_WIDTH 8
#define LABEL_WIDTH 14

/* A machine with more nodes than fit gets several blocks of columns. */
static void draw_columns(struct screen *screen, const struct result *result, size_t first,
			 size_t end)
{
	const struct table *nodes = result_find_table(result, "numa_nodes");
	const struct table *matrix = result_find_table(result, "numa_matrix");
	char label[32];

	screen_cell(screen, STYLE_FAINT, FIT_LEFT, LABEL_WIDTH, "  CPUs of");
	for (size_t i = first; i < end; i++) {
		snprintf(label, sizeof(label), "node %.0f",
			 row_number(table_row(nodes, i), "node"));
		screen_cell(screen, STYLE_FAINT, FIT_RIGHT, CELL_WIDTH, label);
	}
	screen_end_line(screen);
	for (size_t row = 0; row < table_length(matrix); row += table_length(nodes)) {
		snprintf(label, sizeof(label), "  node %.0f",
			 row_number(table_row(matrix, row), "cpu_node"));
		screen_cell(screen, STYLE_PLAIN, FIT_LEFT, LABEL_WIDTH, label);
		for (size_t i = first; i < end; i++) {
			const struct row *cell = table_row(matrix, row + i);
			bool local =
				row_number(cell, "cpu_node") == row_number(cell, "memory_node");

			screen_cell(screen,
				    !(row_number(cell, "samples") > 0) ? STYLE_FAINT :
				    local			       ? STYLE_GOOD :
									 STYLE_WARNING,
				    FIT_RIGHT, CELL_WIDTH,
				    figure_percent(row_number(cell, "percent")).text);
		}
		screen_end_line(screen);
	}
	screen_cell(screen, STYLE_STRONG, FIT_LEFT, LABEL_WIDTH, "  all");
	for (size_t i = first; i < end; i++)
		screen_cell(screen, STYLE_STRONG, FIT_RIGHT, CELL_WIDTH,
			    figure_percent(row_number(table_row(nodes, i), "served_percent")).text);
	screen_end_line(screen);
}

static void section_matrix(struct screen *screen, const struct result *result)
{
	size_t count = table_length(result_find_table(result, "numa_nodes"));
	size_t fitting = (size_t)(screen->width - LABEL_WIDTH) / CELL_WIDTH;

	for (size_t first = 0; first < count; first += fitting) {
		screen_heading(screen, "Accesses, by the node of the memory");
		draw_columns(screen, result, first, min_of(first + fitting, count));
	}
}

static void draw_traffic(struct screen *screen, const struct row *row)
{
	screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, 10,
		    figure_count(row_number(row, "samples")).text);
	screen_cell(screen, STYLE_STRONG, FIT_RIGHT, 8,
		    figure_percent(row_number(row, "remote_percent")).text);
	screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, 6,
		    figure_count(row_number(row, "cpu_node")).text);
	screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, 8,
		    figure_count(row_number(row, "memory_node")).text);
	screen_space(screen, 2);
}

static void draw_region(struct screen *screen, const struct row *region)
{
	const char *name = text_basename(row_text(region, "name") ?: "(unknown)");
	const char *object = row_text(region, "object");
	char text[256];

	if (object && !text_equal(object, name))
		snprintf(text, sizeof(text), "%s in %s", object, name);
	else
		text_copy(text, sizeof(text), name);
	if (row_number(region, "bytes") > 0)
		snprintf(text + strlen(text), sizeof(text) - strlen(text), ", %s",
			 figure_bytes(row_number(region, "bytes")).text);
	draw_traffic(screen, region);
	screen_space(screen, 2);
	screen_rest(screen, STYLE_PLAIN, FIT_LEFT, text);
	screen_end_line(screen);
}

static void section_processes(struct screen *screen, const struct result *result, size_t rows)
{
	const struct table *processes = result_find_table(result, "numa_processes");
	char name[64];

	if (!table_length(processes))
		return;
	screen_heading(screen, "Processes and their regions, by remote accesses");
	screen_printf(screen, STYLE_FAINT, "%10s%8s%6s%8s", "Samples", "Remote", "CPUs", "Memory");
	screen_end_line(screen);
	for (size_t i = 0; i < table_length(processes); i++) {
		const struct row *process = table_row(processes, i);
		const struct table *regions = row_find_table(process, "regions");

		snprintf(name, sizeof(name), "%s (%.0f)", row_text(process, "comm") ?: "",
			 row_number(process, "pid"));
		draw_traffic(screen, process);
		screen_rest(screen, STYLE_STRONG, FIT_LEFT, name);
		screen_end_line(screen);
		for (size_t j = 0; j < min_of(table_length(regions), rows); j++)
			draw_region(screen, table_row(regions, j));
	}
}

void view_mem_numa(struct screen *screen, const struct result *result,
		   const struct render_options *options)
{
	section_memory_source(screen, result);
	if (row_number(memory_of(result), "nodes") > 1)
		section_matrix(screen, result);
	section_processes(screen, result, options->rows ?: SHOWN_REGIONS);
	section_findings(screen, result, 0);
	section_notes(screen, result);
}
