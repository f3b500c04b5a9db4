/* `topdown -x`: the columns of toplev's CSV, for the scripts that read it. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "render/export/csv.h"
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

static void put_header(struct line line, const struct row *row)
{
	static const char *const titles[] = { "Area",	     "Value",	   "Unit",
					      "Description", "Sample",	   "Stddev",
					      "Multiplex",   "Bottleneck", "Idle" };

	if (row_field(row, "time"))
		put_text(&line, "Timestamp");
	if (topdown_row_place(row).text[0])
		put_text(&line, "CPUs");
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		put_text(&line, titles[i]);
	fputc('\n', line.out);
}

static void put_row(struct line line, const char *area, const struct row *row,
		    const struct render_options *options)
{
	struct place_name place = topdown_row_place(row);
	bool is_node = row_text(row, "node");
	const char *unit = row_flag(row, "over_threshold") ? "%" : "% <";

	if (row_field(row, "time"))
		put_number(&line, row_number(row, "time"), 9);
	if (place.text[0])
		put_text(&line, place.text);
	put_text(&line, area);
	put_number(&line, row_number(row, is_node ? "percent" : "value"), is_node ? 1 : 2);
	put_text(&line, is_node ? unit : row_text(row, "unit"));
	put_text(&line, options->no_descriptions ? "" : row_text(row, "description"));
	put_text(&line, row_text(row, "sample_event"));
	put_text(&line, "");
	put_number(&line, row_number(row, "running_percent"), 1);
	put_text(&line, row_flag(row, "bottleneck") ? "<==" : "");
	put_text(&line, "");
	fputc('\n', line.out);
}

/* A comment, which stays one line and one cell. */
static void put_note(const struct line *line, const struct row *note)
{
	static const char *const parts[][2] = { { "summary", "# " },
						{ "cause", " Cause: " },
						{ "remedy", ". Remedy: " } };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		const char *text = row_text(note, parts[i][0]) ?: "";

		fputs(*text || !i ? parts[i][1] : "", line->out);
		while (*text) {
			const char *start = text;

			if (text_is_printable(text_next_character(&text)) &&
			    !text_after(start, line->separator))
				fwrite(start, 1, (size_t)(text - start), line->out);
		}
	}
	fputc('\n', line->out);
}

static int render_toplev(const struct result *result, const struct render_options *options,
			 FILE *out, struct tacho_error *err)
{
	const struct table *metrics = result_find_table(result, "metrics");
	const struct table *notes = result_find_table(result, "notes");
	const struct row *first =
		table_row(result_find_table(result, "topdown"), 0) ?: table_row(metrics, 0);
	struct line line = { out, options->separator };

	if (first && !options->continued)
		put_header(line, first);
	for (struct row_span tree = { 0 }; topdown_next_tree(result, &tree);) {
		for (size_t i = tree.first; i < tree.end; i++) {
			const struct row *row = table_row(tree.table, i);
			char path[512] = "";

			append_path(path, sizeof(path), &tree, row, 0);
			if (topdown_row_shown(row, options))
				put_row(line, path, row, options);
		}
	}
	for (size_t i = 0; i < table_length(metrics); i++)
		put_row(line, row_text(table_row(metrics, i), "name"), table_row(metrics, i),
			options);
	for (size_t i = 0; i < table_length(notes); i++)
		put_note(&line, table_row(notes, i));
	return 0;
}

const struct format format_toplev = { "toplev", render_toplev };
