#include "render/topdown_rows.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "result/compare.h"

static bool same_tree(const struct row *a, const struct row *b)
{
	return !islessgreater(row_number(a, "time"), row_number(b, "time")) &&
	       fmax(row_number(a, "run"), 0) == fmax(row_number(b, "run"), 0) &&
	       rows_share_text(a, b, "pmu") && rows_share_text(a, b, "cgroup") &&
	       text_equal(count_row_place(a).text, count_row_place(b).text);
}

bool topdown_next_tree(const struct result *result, struct row_span *tree)
{
	const struct table *table = result_find_table(result, "topdown");

	*tree = (struct row_span){ table, tree->end, tree->end };
	while (tree->end < table_length(table) &&
	       same_tree(table_row(table, tree->first), table_row(table, tree->end)))
		tree->end++;
	return tree->first < tree->end;
}

const struct row *topdown_find_row(const struct row_span *tree, const char *key, const char *text)
{
	for (size_t i = tree->first; text && i < tree->end; i++)
		if (text_equal(row_text(table_row(tree->table, i), key) ?: "", text))
			return table_row(tree->table, i);
	return NULL;
}

bool topdown_row_shown(const struct row *row, const struct render_options *options)
{
	return options->verbose || !row_text(row, "parent") || row_flag(row, "over_threshold") ||
	       row_flag(row, "requested");
}

struct place_name topdown_row_place(const struct row *row)
{
	struct place_name place = count_row_place(row);
	size_t used = strlen(place.text);

	if (row_text(row, "pmu"))
		snprintf(place.text + used, sizeof(place.text) - used, "%s%s", used ? "-" : "",
			 row_text(row, "pmu"));
	return place;
}
