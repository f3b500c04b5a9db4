#include "unit.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/intern.h"
#include "base/vec.h"

#define KEYS 300

/* Few keys and many removals, so that runs of probes form and break up. */
static void map_agrees_with_an_array(void **state)
{
	uint64_t seed = 1, expected[KEYS] = { 0 };
	struct map map = { 0 };

	for (uint64_t step = 1; step <= 30000; step++) {
		uint64_t key = random_below(&seed, KEYS), other = random_below(&seed, KEYS);

		expected[key] = random_below(&seed, 2) ? step : 0;
		if (expected[key])
			map_put(&map, key)->number = step;
		else
			map_remove(&map, key);

		const struct map_entry *entry = map_find(&map, other);

		assert_int_equal(entry ? entry->number : 0, expected[other]);
	}
	map_for_each(entry, &map) {
		assert_int_not_equal(expected[entry->key], 0);
		expected[entry->key] = 0;
	}
	for (size_t key = 0; key < KEYS; key++)
		assert_int_equal(expected[key], 0);
	map_free(&map);
}

static void interning_numbers_by_first_sight(void **state)
{
	struct intern table = { 0 };
	char text[32];

	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < 5000; i++) {
			size_t size = (size_t)snprintf(text, sizeof(text), "name %d", i);

			assert_int_equal(intern_find(&table, text, size), round ? i : -ENOENT);
			assert_int_equal(intern_bytes(&table, text, size), i);
		}
	}
	assert_string_equal(table.items.at[17].bytes, "name 17");
	assert_ptr_equal(intern_string(&table, "name 17"), table.items.at[17].bytes);
	intern_free(&table);
}

static void an_arena_never_moves_what_it_gave(void **state)
{
	struct arena arena = { 0 };
	char *texts[200];

	for (int i = 0; i < 200; i++)
		texts[i] = arena_printf(&arena, "%*d", i * i * 3 + 3, i);
	for (int i = 0; i < 200; i++) {
		assert_int_equal(strlen(texts[i]), i * i * 3 + 3);
		assert_int_equal(strtol(texts[i], NULL, 10), i);
	}
	arena_free(&arena);
}

static void a_vector_refuses_a_size_that_overflows(void **state)
{
	auto_vec struct VEC_OF(uint64_t) numbers = { 0 };

	assert_int_equal(vec_push(&numbers, 7), 0);
	assert_int_equal(vec_reserve(&numbers, SIZE_MAX / 4), -ENOMEM);
	assert_null(vec_extend(&numbers, SIZE_MAX));
	assert_int_equal(numbers.len, 1);
	assert_int_equal(numbers.at[0], 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(map_agrees_with_an_array),
		cmocka_unit_test(interning_numbers_by_first_sight),
		cmocka_unit_test(an_arena_never_moves_what_it_gave),
		cmocka_unit_test(a_vector_refuses_a_size_that_overflows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
