/* The columns of CPI and miss rates, and the words for a wait, wherever code is listed. */
#pragma once

#include "analysis/explore/traits.h"
#include "render/text/screen.h"

#define RATIO_WIDTH 7

struct ratio_columns {
	size_t count;
	const char *keys[TRAIT_RATIOS];
};

/* Those that @row has, or that @kinds give. */
struct ratio_columns ratio_columns_of(const struct row *row);
struct ratio_columns ratio_columns_for(const struct trait_kinds *kinds);

void cells_ratio_titles(struct screen *screen, enum style style,
			const struct ratio_columns *columns);

/* Blank where there are no samples. */
void cells_ratios(struct screen *screen, const struct ratio_columns *columns,
		  const struct row *row);
void cells_traits(struct screen *screen, const struct trait_kinds *kinds,
		  const struct traits *traits);

/* Explains the mark in the titles, if there are any. */
void line_ratio_legend(struct screen *screen, const struct ratio_columns *columns);

/* The rest of the line. */
void cell_wait(struct screen *screen, const char *wait, bool others);
