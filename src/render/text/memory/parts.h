/* What the views of "tacho mem" share. */
#pragma once

#include <math.h>

#include "base/figure.h"
#include "base/text.h"
#include "render/text/views.h"
#include "result/compare.h"

static inline const struct row *memory_of(const struct result *result)
{
	return row_find_child(result_top(result), "memory");
}

/* What ran or was read, and where the accesses come from. */
void section_memory_source(struct screen *screen, const struct result *result);

/* In what is left of the line: the function and its source line, or else its binary. */
void draw_code(struct screen *screen, const struct row *row);

/* A line such as "... and 12 more", unless @count is 0. */
void draw_left_out(struct screen *screen, int indent, size_t count, const char *what);
