#include <dwarf.h>

#include "base/macros.h"
#include "stream/encode.h"
#include "symbol/cfi/cfi.h"
#include "unit.h"

static bool evaluate(const Dwarf_Op *ops, size_t count, uint64_t ip, uint64_t *value)
{
	static const uint64_t words[] = { 11, 22 };
	struct cfi_registers registers = { { [7] = 0x1000, [16] = ip }, 1 << 7 | 1 << 16 };
	struct cfi_memory memory = { 0x1000, (const uint8_t *)words, sizeof(words) };

	return cfi_evaluate((struct cfi_expression){ ops, count }, &registers, &memory, 0, value);
}

/* From its eleventh byte on, an x86-64 PLT entry has pushed a word. */
static void the_rule_of_the_plt_follows_the_push(void **state)
{
	static const Dwarf_Op rule[] = { { DW_OP_breg7, 8 }, { DW_OP_breg16 }, { DW_OP_lit15 },
					 { DW_OP_and },	     { DW_OP_lit11 },  { DW_OP_ge },
					 { DW_OP_lit3 },     { DW_OP_shl },    { DW_OP_plus } };
	uint64_t frame;

	for (uint64_t at = 0; at < 16; at++) {
		assert_true(evaluate(rule, ARRAY_SIZE(rule), 0x4020 + at, &frame));
		assert_int_equal(frame, at < 11 ? 0x1008 : 0x1010);
	}
}

static void only_known_registers_and_memory_are_read(void **state)
{
	uint64_t value;

	for (int64_t offset = -9; offset < 20; offset++) {
		Dwarf_Op load[] = { { DW_OP_breg7, (Dwarf_Word)offset }, { DW_OP_deref } };

		assert_int_equal(evaluate(load, 2, 0, &value), offset >= 0 && offset <= 8);
	}
	assert_false(evaluate(&(Dwarf_Op){ DW_OP_breg6 }, 1, 0, &value));
	assert_false(evaluate(&(Dwarf_Op){ DW_OP_regx, 1000 }, 1, 0, &value));
	assert_false(evaluate(&(Dwarf_Op){ DW_OP_plus }, 1, 0, &value));
}

static int check_sample(void *context, const struct record *record, struct tacho_error *err)
{
	const struct record *written = context;

	assert_int_equal(record->kind, RECORD_SAMPLE);
	assert_int_equal(record->encoded.size % sizeof(uint64_t), 0);
	assert_int_equal(record->sample.ip, written->sample.ip);
	assert_int_equal(record->task.tid, written->task.tid);
	assert_int_equal(record->sample.period, written->sample.period);
	assert_memory_equal((const char *)record->sample.raw.bytes + sizeof(uint32_t),
			    written->sample.raw.bytes, written->sample.raw.size);
	return 1;
}

static void any_sample_is_read_as_it_was_written(void **state)
{
	static const char text[] = "futex queue.lock, or any start of it";
	const uint64_t always = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD |
				PERF_SAMPLE_RAW | PERF_SAMPLE_STACK_USER;
	const uint64_t sometimes = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |
				   PERF_SAMPLE_CPU | PERF_SAMPLE_CALLCHAIN;

	for (uint64_t i = 0, seed = 1; i < 500; i++) {
		uint64_t chance = random_u64(&seed);
		struct perf_event_attr attr = { .sample_type = always | (chance & sometimes) };
		auto_call(recording_free) struct recording recording = { 0 };
		auto_call(encoder_free) struct encoder out = { 0 };
		struct record record = {
			.task = { 1, (int32_t)i },
			.sample = { chance, ~chance, .raw = { text, i % sizeof(text) } },
		};
		size_t start = encode_sample_start(&out, &attr, &record);

		encode_raw(&out, text, record.sample.raw.size);
		encode_stack(&out, text, chance % sizeof(text));
		encode_end(&out, start);
		assert_int_equal(recording_add_event(&recording, &attr, "event"), 0);
		assert_int_equal(encoder_deliver(&out, &recording,
						 &(struct record_sink){ check_sample, &record },
						 NULL),
				 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_rule_of_the_plt_follows_the_push),
		cmocka_unit_test(only_known_registers_and_memory_are_read),
		cmocka_unit_test(any_sample_is_read_as_it_was_written),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
