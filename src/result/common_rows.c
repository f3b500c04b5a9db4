/* The rows that every command shares: values, metrics and findings. */
#include <math.h>

#include "base/text.h"
#include "result/result.h"

void row_set_value(struct row *row, struct value value)
{
	if (!value_present(value))
		row_set_null(row, "value");
	else if (value.number >= 0 && value.number < 0x1p64 && value.number == floor(value.number))
		row_set_count(row, "value", (uint64_t)value.number);
	else
		row_set_real(row, "value", value.number);
	row_set_text(row, "unit", value.unit ? value.unit : "");
	row_set_text(row, "quality", quality_name(value.quality));
}

enum quality row_quality(const struct row *row)
{
	const char *name = row_text(row, "quality");
	enum quality quality = QUALITY_MEASURED;

	while (quality < QUALITY_UNSUPPORTED && !(name && text_equal(name, quality_name(quality))))
		quality++;
	return quality;
}

struct value row_value(const struct row *row)
{
	struct value value = { row_number(row, "value"), row_text(row, "unit"), row_quality(row) };

	if (isnan(value.number))
		value.quality = quality_worst(value.quality, QUALITY_NOT_COUNTED);
	if (value.unit && !*value.unit)
		value.unit = NULL;
	return value;
}

struct row *result_add_metric(struct result *result, const char *name, struct value value)
{
	struct row *row = table_add_row(result_table(result, "metrics"));

	row_set_text(row, "name", name);
	row_set_value(row, value);
	return row;
}

struct row *result_add_finding(struct result *result, const struct finding *finding)
{
	struct row *row = table_add_row(result_table(result, "findings"));

	row_set_text(row, "kind", finding->kind);
	row_set_text(row, "summary", finding->summary);
	row_set_text(row, "advice", finding->advice);
	row_set_real(row, "percent", finding->percent);
	row_set_text(row, "quality", quality_name(finding->quality));
	if (finding->symbol)
		row_set_text(row, "symbol", finding->symbol);
	if (finding->file) {
		row_set_text(row, "file", finding->file);
		row_set_integer(row, "line", finding->line);
	}
	return row;
}
