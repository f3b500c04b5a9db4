#include "resolve/maps.h"

#include "unit.h"

#define ADDRESSES 600

/* What one address holds: a plain array of these is the model. */
struct cell {
	uint64_t inode; /* 0 if it is unmapped */
	uint64_t offset;
};

static void check(const struct maps *maps, const struct cell *model)
{
	for (uint64_t address = 0; address < ADDRESSES; address++) {
		const struct mapping *found = maps_find(maps, address);

		assert_int_equal(found ? found->inode : 0, model[address].inode);
		assert_int_equal(found ? found->offset + address - found->start : 0,
				 model[address].offset);
	}
}

static void mappings_replace_what_they_overlap(void **state)
{
	uint64_t seed = 1;

	for (int round = 0; round < 60; round++) {
		struct cell model[ADDRESSES] = { 0 };
		struct maps maps = { 0 }, copy = { 0 };

		for (uint64_t inode = 1; inode < 200; inode++) {
			uint64_t starts[] = { 2 * inode, 400 - 2 * inode,
					      random_below(&seed, 400) };
			uint64_t start = starts[random_below(&seed, 8) ? round % 3 : 2];
			uint64_t size = random_below(&seed, random_below(&seed, 30) ? 4 : 200);
			struct mapping mapping = { start, start + size, .inode = inode };

			assert_int_equal(maps_insert(&maps, &mapping), 0);
			for (uint64_t i = 0; i < size; i++)
				model[start + i] = (struct cell){ inode, i };
			check(&maps, model);
		}
		assert_int_equal(maps_copy(&copy, &maps), 0);
		maps_free(&maps);
		check(&copy, model);
		maps_free(&copy);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(mappings_replace_what_they_overlap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
