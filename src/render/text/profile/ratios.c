#include "render/text/profile/ratios.h"

#include "base/figure.h"
#include "base/text.h"

static const struct {
	const char *key;
	const char *title;
	const char *unless; /* a better one of the same events */
} known[] = {
	{ "cpi", "~CPI" },
	{ "cache_miss_percent", "~Miss%" },
	{ "cache_mpki", "~MPKI", "cache_miss_percent" },
	{ "branch_miss_percent", "~BrMs%" },
	{ "branch_mpki", "~BMPKI", "branch_miss_percent" },
	{ "l1_miss_percent", "~L1Ms%" },
	{ "llc_miss_percent", "~LLC%" },
};

struct ratio_columns ratio_columns_of(const struct row *row)
{
	struct ratio_columns columns = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(known) && columns.count < TRAIT_RATIOS; i++)
		if (row_field(row, known[i].key) &&
		    !(known[i].unless && row_field(row, known[i].unless)))
			columns.keys[columns.count++] = known[i].key;
	return columns;
}

struct ratio_columns ratio_columns_for(const struct trait_kinds *kinds)
{
	struct ratio_columns columns = { kinds->ratio_count };

	for (size_t i = 0; i < columns.count; i++)
		columns.keys[i] = kinds->ratios[i].key;
	return columns;
}

void cells_ratio_titles(struct screen *screen, enum style style,
			const struct ratio_columns *columns)
{
	for (size_t column = 0; column < columns->count; column++)
		for (size_t i = 0; i < ARRAY_SIZE(known); i++)
			if (text_equal(known[i].key, columns->keys[column]))
				screen_cell(screen, style, FIT_RIGHT, RATIO_WIDTH, known[i].title);
}

static void cell_ratio(struct screen *screen, double ratio, bool sampled)
{
	screen_cell(screen, STYLE_PLAIN, FIT_RIGHT, RATIO_WIDTH,
		    sampled ? figure_fixed(ratio, ratio < 100 ? 2 : 0).text : NULL);
}

void cells_ratios(struct screen *screen, const struct ratio_columns *columns, const struct row *row)
{
	for (size_t i = 0; i < columns->count; i++)
		cell_ratio(screen, row_number(row, columns->keys[i]),
			   row_number(row, "samples") > 0);
}

void cells_traits(struct screen *screen, const struct trait_kinds *kinds,
		  const struct traits *traits)
{
	for (size_t i = 0; i < kinds->ratio_count; i++)
		cell_ratio(screen, traits_ratio(traits, kinds, i), traits->samples);
}

void line_ratio_legend(struct screen *screen, const struct ratio_columns *columns)
{
	if (columns->count)
		screen_wrap(screen, STYLE_FAINT, 0,
			    "  ~ is estimated: what was counted since a sample goes to the next "
			    "one's code.");
}

void cell_wait(struct screen *screen, const char *wait, bool others)
{
	char text[512];

	snprintf(text, sizeof(text), "%s%s", wait, others ? " and more" : "");
	screen_rest(screen, STYLE_WARNING, FIT_LEFT, text);
}
