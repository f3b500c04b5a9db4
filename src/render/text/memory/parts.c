#include "render/text/memory/parts.h"

#include <ctype.h>

#define SHORTEST_SYMBOL 16

void section_memory_source(struct screen *screen, const struct result *result)
{
	const struct row *memory = memory_of(result);
	const char *path = row_text(row_find_child(result_top(result), "recording"), "path");
	struct figure samples = figure_count(row_number(memory, "samples"));
	char source[8];

	section_run(screen, result);
	if (path && !row_field(result_top(result), "run")) {
		screen_rest(screen, STYLE_STRONG, FIT_PATH, path);
		screen_end_line(screen);
	}
	if (!row_text(memory, "source"))
		return;
	text_copy(source, sizeof(source), row_text(memory, "source"));
	for (char *letter = source; *letter; letter++)
		*letter = (char)toupper((unsigned char)*letter);
	if (row_text_is(memory, "weight", "time"))
		screen_printf(screen, STYLE_FAINT,
			      "%s samples of CPU time, with data addresses decoded from registers",
			      samples.text);
	else
		screen_printf(screen, STYLE_FAINT, "%s accesses, sampled by %s", samples.text,
			      source);
	screen_end_line(screen);
}

void draw_code(struct screen *screen, const struct row *row)
{
	const char *symbol = row_text(row, "symbol") ?: row_text(row, "ip");
	const char *file = row_text(row, "file");
	char where[96];

	if (file)
		snprintf(where, sizeof(where), "%s:%.0f", text_basename(file),
			 row_number(row, "line"));
	else
		text_copy(where, sizeof(where), row_text(row, "dso") ?: "");

	int room = screen->width - screen->column - screen_text_width(where) - 1;

	if (symbol && room >= min_of(screen_text_width(symbol), SHORTEST_SYMBOL)) {
		screen_cell(screen, STYLE_PLAIN, FIT_LEFT, min_of(screen_text_width(symbol), room),
			    symbol);
		screen_space(screen, 1);
	}
	screen_cell(screen, STYLE_FAINT, FIT_PATH,
		    min_of(screen_text_width(where), screen->width - screen->column), where);
}

void draw_left_out(struct screen *screen, int indent, size_t count, const char *what)
{
	if (!count)
		return;
	screen_space(screen, indent);
	screen_printf(screen, STYLE_FAINT, "... and %s more %s; --rows shows them",
		      figure_count((double)count).text, what);
	screen_end_line(screen);
}
