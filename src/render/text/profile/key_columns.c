/* The columns that name the rows of a profile. */
#include <math.h>

#include "base/text.h"
#include "render/text/profile/profile.h"
#include "result/compare.h"

#define GAP 2
#define LEAST_WIDTH 6

static const struct key_column {
	const char *key;
	const char *title;
	enum fit fit;
	int greed; /* its part of the width, when there is too little */
} kinds[] = {
	{ "comm", "Command", FIT_LEFT, 2 }, { "pid", "PID", FIT_RIGHT },
	{ "tid", "TID", FIT_RIGHT },	    { "cpu", "CPU", FIT_RIGHT },
	{ "dso", "Binary", FIT_LEFT, 2 },   { "symbol", "Function", FIT_NAME, 5 },
	{ "file", "Source", FIT_PATH, 4 },  { "wait", "Waiting on", FIT_LEFT, 4 },
	{ "text", "", FIT_LEFT, 5 },
};

_Static_assert(ARRAY_SIZE(kinds) <= KEY_COLUMNS_LIMIT, "every key needs room");

struct cell {
	char text[1024];
};

static struct cell cell_of(const struct key_column *kind, const struct row *row)
{
	const char *text = row_text(row, kind->key);
	double number = row_number(row, kind->key), line = row_number(row, "line");
	struct cell cell = { "" };

	if (!isnan(number))
		snprintf(cell.text, sizeof(cell.text), "%.0f", number);
	else if (!text)
		text_copy(cell.text, sizeof(cell.text), *kind->title ? "-" : "");
	else if (kind->fit == FIT_PATH && !isnan(line))
		snprintf(cell.text, sizeof(cell.text), "%.900s:%.10g", text_basename(text), line);
	else if (text_equal(kind->key, "symbol") && row_flag(row, "inlined"))
		snprintf(cell.text, sizeof(cell.text), "%.900s (inlined)", text);
	else
		text_copy(cell.text, sizeof(cell.text), text);
	for (char *tab = cell.text; !*kind->title && (tab = strchr(tab, '\t'));)
		*tab = ' ';
	return cell;
}

struct row_range rows_alike(const struct table *table, size_t first, const char *key)
{
	struct row_range rows = { table, first, first };

	while (rows.end < table_length(table) &&
	       rows_share_text(table_row(table, first), table_row(table, rows.end), key))
		rows.end++;
	return rows;
}

/* 0 if the column would tell nothing. */
static int natural_width(const struct key_column *kind, struct row_range rows, bool alone)
{
	bool optional = !alone && (text_equal(kind->key, "comm") || text_equal(kind->key, "wait"));
	bool varies = false;
	int width = 0;

	for (size_t i = rows.first; i < rows.end; i++) {
		const struct row *row = table_row(rows.table, i);

		width = max_of(width, screen_text_width(cell_of(kind, row).text));
		varies |=
			text_equal(kind->key, "wait") ?
				row_text(row, kind->key) != NULL :
				!rows_share_text(row, table_row(rows.table, rows.first), kind->key);
	}
	return (optional && !varies) || !width ? 0 : max_of(width, (int)strlen(kind->title));
}

/* Takes a place at a time from the column that has the most for its greed. */
static void narrow(struct key_columns *columns, int excess)
{
	for (; excess > 0; excess--) {
		int *widest = NULL;
		double most = 0;

		for (size_t i = 0; i < columns->count; i++) {
			int greed = columns->at[i].kind->greed, *width = &columns->at[i].width;

			if (greed && *width > LEAST_WIDTH && (double)*width / greed > most) {
				most = (double)*width / greed;
				widest = width;
			}
		}
		if (!widest)
			return;
		--*widest;
	}
}

static const struct key_column *find_kind(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (text_equal(kinds[i].key, key))
			return &kinds[i];
	return NULL;
}

struct key_columns key_columns_plan(struct row_range rows, int width)
{
	const struct row *first = table_row(rows.table, rows.first);
	const struct key_column *present[KEY_COLUMNS_LIMIT];
	struct key_columns columns = { 0 };
	size_t count = 0;

	for (const struct field *field = first ? first->fields : NULL; field; field = field->next)
		if (find_kind(field->key) && *find_kind(field->key)->title)
			present[count++] = find_kind(field->key);
	if (row_field(first, "line"))
		present[count++] = find_kind("text");
	for (size_t i = 0; i < count; i++) {
		int natural = natural_width(present[i], rows, count == 1);

		if (!natural)
			continue;
		columns.at[columns.count].kind = present[i];
		columns.at[columns.count++].width = natural;
		width -= GAP + natural;
	}
	narrow(&columns, -width);
	return columns;
}

static void draw_cell(struct screen *screen, const struct key_columns *columns, size_t i,
		      enum style style, const char *text)
{
	screen_space(screen, GAP);
	screen_cell(screen, style, columns->at[i].kind->fit, columns->at[i].width, text);
}

void key_columns_draw_titles(struct screen *screen, const struct key_columns *columns)
{
	for (size_t i = 0; i < columns->count; i++)
		draw_cell(screen, columns, i, STYLE_FAINT, columns->at[i].kind->title);
	screen_end_line(screen);
}

void key_columns_draw(struct screen *screen, const struct key_columns *columns,
		      const struct row *row)
{
	for (size_t i = 0; i < columns->count; i++)
		draw_cell(screen, columns, i, STYLE_PLAIN, cell_of(columns->at[i].kind, row).text);
	screen_end_line(screen);
}
