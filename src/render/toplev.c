/* `topdown -x`: the columns of toplev's CSV, for the scripts that read it. */
#include <math.h>
#include <string.h>

#include "render/topdown_rows.h"

#define DEEPEST_PATH 16

struct line {
	FILE *out;
	const char *separator;
	bool begun;
};

static void put_text(struct line *line, const char *text)
{
	fputs(line->begun ? line->separator : "", line->out);
	line->begun = true;
	csv_write_text(line->out, text ?: "", line->separator);
}

static void put_number(struct line *line, double number, int decimals)
{
	put_text(line, "");
	if (!isnan(number))
		fprintf(line->out, "%.*f", decimals, number);
}

/* "Backend_Bound.Memory_Bound" */
static void append_path(char *path, size_t size, const struct row_span *tree, const struct row *row,
			int depth)
{
	const struct row *parent = topdown_find_row(tree, "node", row_text(row, "parent"));

	if (parent && depth < DEEPEST_PATH)
		append_path(path, size, tree, parent, depth + 1);

	size_t used = strlen(path);

	snprintf(path + used, size - used, "%s%s", used ? "." : "", row_text(row, "node") ?: "");
}

static bool has_place(const struct row *row)
{
	return count_row_place(row).text[0] || row_text(row, "pmu");
}

static void put_header(struct line line, const struct row *row)
{
	static const char *const titles[] = { "Area",	     "Value",	   "Unit",
					      "Description", "Sample",	   "Stddev",
					      "Multiplex",   "Bottleneck", "Idle" };

	if (row_field(row, "time"))
		put_text(&line, "Timestamp");
	if (has_place(row))
		put_text(&line, "CPUs");
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		put_text(&line, titles[i]);
	fputc('\n', line.out);
}

static void put_row(struct line line, const struct row_span *tree, const struct row *row,
		    const struct render_options *options)
{
	struct place_name place = count_row_place(row);
	char path[512] = "";

	append_path(path, sizeof(path), tree, row, 0);
	if (row_field(row, "time"))
		put_number(&line, row_number(row, "time"), 9);
	if (has_place(row))
		put_text(&line, place.text[0] ? place.text : row_text(row, "pmu"));
	put_text(&line, path);
	put_number(&line, row_number(row, "percent"), 1);
	put_text(&line, row_flag(row, "over_threshold") ? "%" : "% <");
	put_text(&line, options->no_descriptions ? "" : row_text(row, "description"));
	put_text(&line, "");
	put_text(&line, "");
	put_number(&line, row_number(row, "running_percent"), 1);
	put_text(&line, row_flag(row, "bottleneck") ? "<==" : "");
	put_text(&line, "");
	fputc('\n', line.out);
}

static int render_toplev(const struct result *result, const struct render_options *options,
			 FILE *out, struct tacho_error *err)
{
	struct line line = { out, options->separator };

	for (struct row_span tree = { 0 }; topdown_next_tree(result, &tree);) {
		if (tree.first == 0 && !options->continued)
			put_header(line, table_row(tree.table, 0));
		for (size_t i = tree.first; i < tree.end; i++)
			if (topdown_row_shown(table_row(tree.table, i), options))
				put_row(line, &tree, table_row(tree.table, i), options);
	}
	return 0;
}

const struct format format_toplev = { "toplev", render_toplev };
