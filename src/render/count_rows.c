#include "render/count_rows.h"

#include <math.h>

#include "base/text.h"
#include "result/compare.h"

bool rows_share_block(const struct row *a, const struct row *b)
{
	static const char *const numbers[] = { "time",	 "cpu", "tid",	"run",
					       "socket", "die", "core", "node" };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		double left = row_number(a, numbers[i]), right = row_number(b, numbers[i]);

		if (left != right && !(isnan(left) && isnan(right)))
			return false;
	}
	return rows_share_text(a, b, "cgroup") && rows_share_text(a, b, "region");
}

static void take_rows(struct row_span *span, const struct row *label)
{
	span->first = span->end;
	while (span->end < table_length(span->table) &&
	       rows_share_block(table_row(span->table, span->end), label))
		span->end++;
}

bool count_block_next(const struct result *result, struct count_block *block)
{
	block->counters.table = result_find_table(result, "counters");
	block->metrics.table = result_find_table(result, "metrics");
	block->label = table_row(block->counters.table, block->counters.end) ?:
			       table_row(block->metrics.table, block->metrics.end);
	if (!block->label || row_text(block->label, "region"))
		return false;
	take_rows(&block->counters, block->label);
	take_rows(&block->metrics, block->label);
	return true;
}

const struct row *count_block_metric(const struct count_block *block, const struct row *counter,
				     const char *name)
{
	for (size_t i = block->metrics.first; i < block->metrics.end; i++) {
		const struct row *metric = table_row(block->metrics.table, i);

		if (rows_share_text(metric, counter, "event") &&
		    (!row_text(counter, "pmu") || rows_share_text(metric, counter, "pmu")) &&
		    (!name || text_equal(row_text(metric, "name") ?: "", name)))
			return metric;
	}
	return NULL;
}

struct place_name count_row_place(const struct row *row)
{
	static const struct {
		const char *key, *prefix;
	} parts[] = { { "cpu", "CPU" }, { "node", "N" }, { "numa_node", "N" }, { "socket", "S" },
		      { "die", "D" },	{ "core", "C" }, { "tid", "" } };
	struct place_name name;

	text_copy(name.text, sizeof(name.text) / 2, row_text(row, "comm") ?: "");
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		size_t used = strlen(name.text);

		if (!isnan(row_number(row, parts[i].key)))
			snprintf(name.text + used, sizeof(name.text) - used, "%s%s%.0f",
				 used ? "-" : "", parts[i].prefix, row_number(row, parts[i].key));
	}
	return name;
}
