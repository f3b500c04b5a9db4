#include "stream/shape.h"

#include "base/cleanup.h"
#include "unit.h"

#define MOST_WORDS 16

static const uint64_t optional_fields[] = {
	PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_IP,	       PERF_SAMPLE_TID,
	PERF_SAMPLE_ADDR,	PERF_SAMPLE_ID,	       PERF_SAMPLE_CPU,
	PERF_SAMPLE_PERIOD,	PERF_SAMPLE_STREAM_ID, PERF_SAMPLE_CALLCHAIN,
};

struct made_sample {
	struct perf_event_header header;
	uint64_t words[MOST_WORDS];
};

/* Of any length, with words small enough to pass for the length of a call chain. */
static struct span make_sample(struct made_sample *made, uint64_t *seed)
{
	made->header = (struct perf_event_header){ PERF_RECORD_SAMPLE, (uint16_t)random_u64(seed),
						   (uint16_t)SAMPLE_WORD_AT(
							   random_below(seed, MOST_WORDS + 1)) };
	for (size_t i = 0; i < MOST_WORDS; i++)
		made->words[i] =
			random_below(seed, 3) ? 1 + random_below(seed, 6) : random_u64(seed);
	return (struct span){ made, made->header.size };
}

static void compare_ways(const struct recording *recording, uint64_t *seed)
{
	struct sample_shape shape = { 0 };
	struct record quick = { 0 }, full;
	struct made_sample made;
	uint32_t event;
	uint64_t time = 0;

	for (int i = 0; i < 200; i++) {
		struct span encoded = make_sample(&made, seed);
		struct cursor c = cursor_over(encoded.bytes, encoded.size, 0);
		bool whole = record_decode(recording, &c, &full) == 0;

		assert_int_equal(shape_peek(&shape, recording, encoded, &event, &time), whole);
		if (!whole)
			continue;
		shape_decode(&shape, recording, event, encoded, &quick);
		assert_int_equal(time, full.time);
		assert_int_equal(quick.misc, full.misc);
		assert_memory_equal(&quick.fields, &full.fields,
				    sizeof(full) - offsetof(struct record, fields));
	}
}

static void every_shape_decodes_as_the_long_way_does(void **state)
{
	uint64_t seed = 1;

	for (uint64_t choice = 0; choice < 1U << ARRAY_SIZE(optional_fields); choice++) {
		auto_call(recording_free) struct recording recording = { 0 };
		struct perf_event_attr attr = { .sample_type = PERF_SAMPLE_TIME,
						.sample_period = 7 };

		for (size_t i = 0; i < ARRAY_SIZE(optional_fields); i++)
			attr.sample_type |= choice >> i & 1 ? optional_fields[i] : 0;
		assert_int_equal(recording_add_event(&recording, &attr, "made"), 0);
		compare_ways(&recording, &seed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_shape_decodes_as_the_long_way_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
