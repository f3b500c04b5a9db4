#include "unit.h"

#include <iconv.h>
#include <math.h>
#include <stdio.h>
#include <wchar.h>

#include "base/cursor.h"
#include "base/figure.h"
#include "base/nearest.h"
#include "base/text.h"

static void lists_of_ids_round_trip(void **state)
{
	uint64_t seed = 2;

	for (int round = 0; round < 500; round++) {
		auto_vec struct ids ids = { 0 };
		uint64_t expected = 0;
		char text[128], *end = text;

		for (int part = 0; part < 4; part++) {
			int first = (int)random_below(&seed, 56);
			int last = first + (int)random_below(&seed, 8);

			end += sprintf(end, "%s%d", part ? ", " : "", first);
			if (last > first)
				end += sprintf(end, "-%d", last);
			expected |= (UINT64_C(2) << last) - (UINT64_C(1) << first);
		}
		assert_int_equal(text_to_ids(text, &ids), 0);
		assert_int_equal(ids.len, __builtin_popcountll(expected));
		for (int id = 0; id < 64; id++)
			assert_int_equal(ids_contain(&ids, id), expected >> id & 1);
	}
}

static void bad_lists_and_numbers_are_refused(void **state)
{
	static const char *const lists[] = { "a", "3-1", "1,,2", "-1", "1-", "4294967297", "1.5" };
	auto_vec struct ids ids = { 0 };
	uint64_t number;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		assert_int_equal(text_to_ids(lists[i], &ids), -EINVAL);
	assert_int_equal(text_to_ids("0-2000000000", &ids), -E2BIG);
	assert_int_equal(text_to_u64("-1", &number), -EINVAL);
	assert_int_equal(text_to_u64("18446744073709551616", &number), -ERANGE);
	assert_int_equal(text_to_u64("010", &number), 0);
	assert_int_equal(number, 10);
}

static void utf8_agrees_with_the_c_library(void **state)
{
	iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
	uint64_t seed = 3;

	for (int round = 0; round < 50000; round++) {
		uint64_t bits = random_u64(&seed);
		/* Mostly continuation bytes after the first, or few would be valid. */
		char text[5] = { (char)(bits | 1), (char)((bits >> 8 & 0x7f) | 0x80),
				 (char)((bits >> 16 & 0x3f) | 0x80), (char)(bits >> 24) };
		const char *at = text;
		wchar_t wide = 0;
		char *in = text, *out = (char *)&wide;

		iconv(decoder, &in, &(size_t){ 4 }, &out, &(size_t){ sizeof(wide) });

		bool valid = in > text && wide <= 0x10ffff;

		assert_int_equal(text_next_character(&at), valid ? (uint32_t)wide : TEXT_NOT_UTF8);
		assert_int_equal(at - text, valid ? in - text : 1);
	}
	iconv_close(decoder);
}

static void figures_round_into_the_next_unit(void **state)
{
	assert_string_equal(figure_count(1234567).text, "1,234,567");
	assert_string_equal(figure_fixed(-123456.789, 2).text, "-123,456.79");
	assert_string_equal(figure_seconds(0.00045).text, "450 us");
	assert_string_equal(figure_seconds(0.9996).text, "1.00 s");
	assert_string_equal(figure_seconds(0.009996).text, "10.0 ms");
	assert_string_equal(figure_seconds(4000).text, "4,000 s");
	assert_string_equal(figure_bytes(1572864).text, "1.50 MiB");
	assert_string_equal(figure_short(12345).text, "12.3 k");
	assert_string_equal(figure_percent(NAN).text, "-");
	assert_string_equal(figure_count(1e300).text, "1e+300");
}

static void the_nearest_name_comes_first(void **state)
{
	static const char *const names[] = { "cpu-clock", "ref-cycles", "cycles", "faults" };
	struct nearest nearest = { .typed = "cylces" };
	struct tacho_error err = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		nearest_offer(&nearest, names[i]);
	nearest_remedy(&nearest, "", "see the list", &err);
	assert_string_equal(err.remedy, "did you mean cycles? see the list");
}

static void a_cursor_remembers_its_first_failure(void **state)
{
	const uint8_t bytes[] = { 1, 2, 3, 4, 'a', 0, 9 };
	struct cursor c = cursor_over(bytes, sizeof(bytes), 100);

	assert_int_equal(cursor_u32(&c), 0x04030201);
	assert_string_equal(cursor_string(&c), "a");
	assert_null(cursor_take(&c, UINT64_MAX));
	assert_int_equal(cursor_u8(&c), 0);
	assert_int_equal(cursor_status(&c), -EBADMSG);
	assert_int_equal(c.failed_at, 106);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lists_of_ids_round_trip),
		cmocka_unit_test(bad_lists_and_numbers_are_refused),
		cmocka_unit_test(utf8_agrees_with_the_c_library),
		cmocka_unit_test(figures_round_into_the_next_unit),
		cmocka_unit_test(the_nearest_name_comes_first),
		cmocka_unit_test(a_cursor_remembers_its_first_failure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
