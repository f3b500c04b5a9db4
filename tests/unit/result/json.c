#include "unit.h"

#include <math.h>
#include <string.h>

#include "result/json.h"

static struct result *round_trip(const struct result *result)
{
	struct result *read = NULL;
	auto_free char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	assert_int_equal(result_write_json(result, out), 0);
	fclose(out);
	assert_int_equal(result_parse_json(text, &read, NULL), 0);
	return read;
}

static void numbers_and_texts_survive(void **state)
{
	auto_result struct result *result = result_new("stat");
	uint64_t seed = 5;

	for (int i = 0; i < 500; i++) {
		struct row *row = table_add_row(result_table(result, "rows"));
		char text[9] = "";

		for (size_t at = 0; at < 8; at++)
			text[at] = (char)(1 + random_below(&seed, 127));
		row_set_text(row, "text", text);
		row_set_count(row, "count", random_u64(&seed));
		row_set_real(row, "real", ldexp((double)random_u64(&seed), i % 200 - 150));
	}

	auto_result struct result *read = round_trip(result);

	assert_int_equal(table_length(result_find_table(read, "rows")), 500);
	for (size_t i = 0; i < 500; i++) {
		const struct row *before = table_row(result_find_table(result, "rows"), i);
		const struct row *after = table_row(result_find_table(read, "rows"), i);

		assert_string_equal(row_text(after, "text"), row_text(before, "text"));
		assert_int_equal(row_field(after, "count")->count,
				 row_field(before, "count")->count);
		assert_true(fabs(row_number(after, "real") / row_number(before, "real") - 1) <
			    1e-12);
	}
}

static void what_was_not_measured_is_null(void **state)
{
	auto_result struct result *result = result_new("stat");
	struct value cycles = { 7, NULL, QUALITY_SCALED }, none = { 0, NULL, QUALITY_MEASURED };

	result_add_metric(result, "by zero", value_ratio(cycles, none, 1, NULL));
	result_add_metric(result, "scaled", value_ratio(none, cycles, 1, NULL));

	auto_result struct result *read = round_trip(result);
	const struct table *metrics = result_find_table(read, "metrics");

	assert_int_equal(row_field(table_row(metrics, 0), "value")->type, FIELD_NULL);
	assert_string_equal(row_text(table_row(metrics, 0), "quality"), "not-counted");
	assert_string_equal(row_text(table_row(metrics, 1), "quality"), "scaled");
}

static void bytes_that_are_not_utf8_are_replaced(void **state)
{
	auto_result struct result *result = result_new("\xff!");
	auto_result struct result *read = round_trip(result);

	assert_string_equal(row_text(result_top(read), "command"), "\xef\xbf\xbd!");
}

static void other_documents_are_refused_by_name(void **state)
{
	static const char *const cases[][2] = {
		{ "{\"schema\": 1, ", "bad JSON at byte" },
		{ "{\"a\": 1}", "not a tacho result" },
		{ "{\"schema\": 2, \"command\": \"stat\"}", "schema 2" },
		{ "{\"schema\": 1, \"command\": \"stat\", \"notes\": [3]}", "row 1 of \"notes\"" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct result *result = NULL;
		struct tacho_error err;

		assert_true(result_parse_json(cases[i][0], &result, &err) < 0);
		assert_non_null(strstr(err.message, cases[i][1]));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_and_texts_survive),
		cmocka_unit_test(what_was_not_measured_is_null),
		cmocka_unit_test(bytes_that_are_not_utf8_are_replaced),
		cmocka_unit_test(other_documents_are_refused_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
