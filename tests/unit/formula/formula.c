#include "event/formula/formula.h"

#include "base/error.h"
#include "base/text.h"
#include "unit.h"

static const struct input {
	const char *name;
	struct value value;
} inputs[] = {
	{ "two", { 2 } },
	{ "zero", { 0 } },
	{ "scaled", { 10, NULL, QUALITY_SCALED } },
	{ "absent", { 7, NULL, QUALITY_NOT_COUNTED } },
	{ "cpu@A.B,cmask=1@k", { 5 } },
	{ "topdown-be-bound", { 6 } },
	{ "metric_TMA_..X(%)", { 8 } },
};

static struct formula formula;
static struct tacho_error err;

static int resolve(void *context, const char *function, const char *name, struct tacho_error *why)
{
	if (function)
		return formula_constant(&formula, (double)strlen(function));
	for (size_t i = 0; i < ARRAY_SIZE(inputs); i++)
		if (text_equal(name, inputs[i].name))
			return formula_input(&formula, &inputs[i]);
	return formula_missing(&formula, "unknown");
}

static struct value read_input(const void *context, const void *input)
{
	return ((const struct input *)input)->value;
}

static int compile(const char *text)
{
	formula.len = 0;

	int step = formula_parse(&formula, text, &(struct formula_names){ resolve }, &err);

	return step < 0 ? step : formula_finish(&formula, step);
}

static struct value value_of(const char *text)
{
	assert_int_equal(compile(text), 0);
	return formula_evaluate(&formula, read_input, NULL);
}

static void assert_gives(const char *text, double number, enum quality quality)
{
	struct value value = value_of(text);

	if (value.quality != quality || (value_present(value) && value.number != number))
		fail_msg("%s gave %g, %s", text, value.number, quality_name(value.quality));
}

static void operators_have_their_precedence(void **state)
{
	static const struct {
		const char *text;
		double number;
	} cases[] = {
		{ "1 + two * 3", 7 },
		{ "8 - two - 1", 5 },
		{ "8 / two / 2", 2 },
		{ "7 % two", 1 },
		{ "-two * - - 3", -6 },
		{ "1e3 + .5 + 0x10", 1016.5 },
		{ "two > 1 & two < 1 + 2", 1 },
		{ "1 | two & 0", 1 },
		{ "1 | 1 ^ 1", 1 },
		{ "two ^ 1", 0 },
		{ "two >= 2 && two > = 2 && two <= 2 || 0", 1 },
		{ "1 if zero else 2 if two else 3", 2 },
		{ "1 + 1 if zero else 5 + 1", 6 },
		{ "min(two, 1) + max( 3 , two )", 4 },
		{ "d_ratio(1, zero) + d_ratio(1, two)", 0.5 },
		{ "cpu@A.B\\,cmask\\=1@k - topdown\\-be\\-bound", -1 },
		{ "metric_TMA_..X(%) >0.5", 1 },
		{ "has_event(x) + x[0]", 12 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_gives(cases[i].text, cases[i].number, QUALITY_MEASURED);
}

static void quality_is_the_worst_that_mattered(void **state)
{
	assert_gives("two * scaled", 20, QUALITY_SCALED);
	assert_gives("estimate(2) * scaled", 20, QUALITY_ESTIMATED);
	assert_gives("estimate(absent)", 0, QUALITY_NOT_COUNTED);
	assert_gives("0 * absent", 0, QUALITY_NOT_COUNTED);
	assert_gives("max(absent, 1)", 0, QUALITY_NOT_COUNTED);
	assert_gives("two if two else absent", 2, QUALITY_MEASURED);
	assert_gives("two if scaled else absent", 2, QUALITY_SCALED);
	assert_gives("1 if absent else 1", 0, QUALITY_NOT_COUNTED);
	assert_gives("absent > 1 | two > 1", 1, QUALITY_MEASURED);
	assert_gives("zero & unknown", 0, QUALITY_MEASURED);
	assert_gives("two & absent", 0, QUALITY_NOT_COUNTED);
	assert_gives("unknown if two else 1", 0, QUALITY_UNSUPPORTED);
}

static void what_is_no_number_is_not_counted(void **state)
{
	assert_gives("two / zero", 0, QUALITY_NOT_COUNTED);
	assert_gives("max(0, zero / zero)", 0, QUALITY_NOT_COUNTED);
	assert_gives("two % 0", 0, QUALITY_NOT_COUNTED);
	assert_gives("1e308 * 10 * two", 0, QUALITY_NOT_COUNTED);
}

static void a_dead_branch_needs_nothing(void **state)
{
	assert_int_equal(compile("unknown + absent if 2 < 1 else two"), 0);
	assert_int_equal(formula.len, 1);
	assert_ptr_equal(formula.at[0].input, &inputs[0]);
	assert_null(formula_why_missing(&formula));

	assert_int_equal(compile("two + max(unknown, scaled)"), 0);
	assert_int_equal(formula.len, 1);
	assert_string_equal(formula_why_missing(&formula), "unknown");
}

static void mistakes_are_placed(void **state)
{
	static const char *const cases[][2] = {
		{ "", "expected a number, a name or '(' at character 1" },
		{ "(1 + 2", "expected ')' at character 7" },
		{ "1 2", "expected an operator at character 3" },
		{ "1 if two", "expected 'else' at character 9" },
		{ "min(1)", "expected ',' at character 6" },
		{ "sqrt(4)", "unknown function 'sqrt'" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(compile(cases[i][0]), -EBADMSG);
		assert_string_equal(err.message, cases[i][1]);
	}
}

static int compile_repeated(const char *before, size_t count, const char *after)
{
	auto_free char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for (size_t i = 0; i <= 2 * count; i++)
		fputs(i < count ? before : i == count ? "two" : after, out);
	fclose(out);
	return compile(text);
}

static void size_is_limited(void **state)
{
	assert_int_equal(compile_repeated("(", FORMULA_NESTING_LIMIT - 1, ")"), 0);
	assert_int_equal(compile_repeated("(", FORMULA_NESTING_LIMIT, ")"), -E2BIG);
	assert_string_equal(err.message, "it is nested more than 100 deep");
	assert_int_equal(compile_repeated("max(1,", 100000, ")"), -E2BIG);
	assert_int_equal(compile_repeated("1 if zero else ", 100000, ""), -E2BIG);
	assert_int_equal(compile_repeated("-", 100000, ""), 0);
	assert_int_equal(compile_repeated("two+", 10000, ""), 0);
	assert_int_equal(compile_repeated("two+", FORMULA_STEPS_LIMIT, ""), -E2BIG);
	assert_string_equal(err.message, "it has more than 50000 terms");
}

/* Writes a random formula, and gives its value by C's own arithmetic. */
static double write_random(FILE *out, uint64_t *seed, int depth)
{
	uint64_t kind = depth ? random_below(seed, 6) : 0, leaf = random_below(seed, 4);

	if (kind == 0) {
		fputs((const char *[]){ "two", "zero", "3", "0" }[leaf], out);
		return (double[]){ 2, 0, 3, 0 }[leaf];
	}
	fputc('(', out);

	double a = write_random(out, seed, depth - 1);

	fputs((const char *[]){ "", "+", "-", "*", " < ", " if " }[kind], out);

	double b = write_random(out, seed, depth - 1), c = 0;

	if (kind == 5) {
		fputs(" else ", out);
		c = write_random(out, seed, depth - 1);
	}
	fputc(')', out);
	return (double[]){ 0, a + b, a - b, a * b, a < b, b != 0 ? a : c }[kind];
}

static void folding_keeps_the_value(void **state)
{
	uint64_t seed = 1;

	for (int i = 0; i < 2000; i++) {
		auto_free char *text = NULL;
		size_t size;
		FILE *out = open_memstream(&text, &size);
		double expected = write_random(out, &seed, 5);

		fclose(out);
		assert_gives(text, expected, QUALITY_MEASURED);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(operators_have_their_precedence),
		cmocka_unit_test(quality_is_the_worst_that_mattered),
		cmocka_unit_test(what_is_no_number_is_not_counted),
		cmocka_unit_test(a_dead_branch_needs_nothing),
		cmocka_unit_test(mistakes_are_placed),
		cmocka_unit_test(size_is_limited),
		cmocka_unit_test(folding_keeps_the_value),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	vec_free(&formula);
	return failed;
}
