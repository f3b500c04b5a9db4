/* The parts of the text of a profile, which "report" and "diff" share. */
#pragma once

#include "render/text/views.h"

/* Some neighbouring rows of a table. */
struct row_range {
	const struct table *table;
	size_t first;
	size_t end;
};

/* The rows from @first on that have the same text under @key as that one. */
struct row_range rows_alike(const struct table *table, size_t first, const char *key);

#define KEY_COLUMNS_LIMIT 10

/* The sort keys of some rows, as columns in what is left of each line. */
struct key_columns {
	size_t count;
	struct {
		const struct key_column *kind;
		int width;
	} at[KEY_COLUMNS_LIMIT];
};

/* A command that all the rows share takes no column. */
struct key_columns key_columns_plan(struct row_range rows, int width);

/* Both end the line. */
void key_columns_draw_titles(struct screen *screen, const struct key_columns *columns);
void key_columns_draw(struct screen *screen, const struct key_columns *columns,
		      const struct row *row);

/* A line that says that @count rows are left out, if any are. */
void line_rows_left(struct screen *screen, size_t count);

/* The rows of one event of "profile"; with @as_time, its period is shown in place of samples. */
void section_ranking(struct screen *screen, struct row_range rows, size_t most, bool as_time);

/* A stored call tree from the top down, and a table of callers or of callees. */
void section_call_tree(struct screen *screen, const struct row *stored, double least_percent);
void section_relatives(struct screen *screen, const struct table *table, const char *title,
		       double least_percent);
