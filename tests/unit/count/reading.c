/* Readings, and the totals of calls. */
#include "count/calls.h"
#include "unit.h"

static void an_event_that_never_ran_is_not_zero(void **state)
{
	assert_int_equal(reading_scale((struct reading){ 0, 1000, 0 }).quality,
			 QUALITY_NOT_COUNTED);
	assert_int_equal(reading_scale((struct reading){ 0, 1000, 1000 }).quality,
			 QUALITY_MEASURED);
	assert_int_equal(reading_scale((struct reading){ 0, 0, 0 }).quality, QUALITY_MEASURED);
}

/* Scaling each reading first would give 1100 * 2000 / 600 - 1000 * 1000 / 500 = 1667. */
static void a_difference_is_scaled_by_its_own_times(void **state)
{
	struct reading since = reading_since((struct reading){ 1100, 2000, 600 },
					     (struct reading){ 1000, 1000, 500 });

	assert_int_equal(reading_scale(since).quality, QUALITY_SCALED);
	assert_float_equal(reading_scale(since).number, 1000, 1e-3);
	assert_float_equal(reading_running_percent(since), 10, 1e-3);
}

static void a_difference_undoes_a_sum_even_past_64_bits(void **state)
{
	uint64_t seed = 1;

	for (int i = 0; i < 1000; i++) {
		struct reading a = { random_u64(&seed), random_u64(&seed), random_u64(&seed) };
		struct reading b = { random_u64(&seed), random_u64(&seed), random_u64(&seed) };
		struct reading back = reading_since(reading_add(a, b), a);

		assert_memory_equal(&back, &b, sizeof(b));
	}
}

static void the_extremes_are_of_calls_that_were_counted_whole(void **state)
{
	struct total first = { 0 }, second = { 0 };
	struct calls merged = { .totals = &first };

	total_add(&first, (struct reading){ 1, 10, 1 });
	total_add(&second, (struct reading){ 70, 10, 10 });
	total_add(&second, (struct reading){ 0, 10, 0 });
	total_add(&second, (struct reading){ 50, 10, 10 });
	calls_merge(&merged, &(struct calls){ 3, 0, &second }, 1);
	assert_int_equal(first.min, 50);
	assert_int_equal(first.max, 70);
	assert_memory_equal(&first.sum, (&(struct reading){ 121, 40, 21 }), sizeof(first.sum));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_event_that_never_ran_is_not_zero),
		cmocka_unit_test(a_difference_is_scaled_by_its_own_times),
		cmocka_unit_test(a_difference_undoes_a_sum_even_past_64_bits),
		cmocka_unit_test(the_extremes_are_of_calls_that_were_counted_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
