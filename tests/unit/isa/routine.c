/* What follows from the order of instructions. The bytes are as GNU as gives them. */
#include "isa/routine.h"

#include "base/cleanup.h"
#include "unit.h"

#define START 0x1000
#define RAX 0
#define RSI 4
#define RDI 5

#define DECODE(name, isa, ...)                                                                     \
	auto_call(routine_free) struct routine name = { 0 };                                       \
	assert_int_equal(routine_decode(&(name), isa, (const uint8_t[]){ __VA_ARGS__ },            \
					sizeof((const uint8_t[]){ __VA_ARGS__ }), START),          \
			 0)

static enum stall stall_before(const struct routine *routine, size_t index)
{
	const struct insn *stalled;

	return routine_stalled(routine, &routine->insns.at[index], &stalled);
}

static void a_load_that_is_stored_back_is_an_update(void **state)
{
	DECODE(code, ISA_X86_64, 0x48, 0x8b, 0x07, /* mov (%rdi),%rax */
	       0x48, 0x8b, 0x16,		   /* mov (%rsi),%rdx */
	       0x48, 0x83, 0xc6, 0x08,		   /* add $8,%rsi */
	       0x48, 0x89, 0x07,		   /* mov %rax,(%rdi) */
	       0x48, 0x89, 0x16);		   /* mov %rdx,(%rsi) */

	assert_int_equal(routine_memory_op(&code, &code.insns.at[0]), MEMORY_UPDATE);
	assert_int_equal(routine_memory_op(&code, &code.insns.at[1]), MEMORY_LOAD);
	assert_int_equal(routine_memory_op(&code, &code.insns.at[3]), MEMORY_STORE);
}

static void what_cannot_be_known_is_told_apart(void **state)
{
	DECODE(code, ISA_X86_64, 0x48, 0x8b, 0x3f, /* mov (%rdi),%rdi */
	       0x48, 0x89, 0x06,		   /* mov %rax,(%rsi) */
	       0x64, 0x48, 0x8b, 0x00,		   /* 1: mov %fs:(%rax),%rax */
	       0xc4, 0xe2, 0x6d, 0x90, 0x04, 0x8f, /* vpgatherdd (%rdi,%ymm1,4) */
	       0xf0, 0x48, 0x0f, 0xb1, 0x16,	   /* lock cmpxchg %rdx,(%rsi) */
	       0x0f, 0x1f, 0x00,		   /* nopl (%rax) */
	       0x75, 0xec,			   /* jne 1b */
	       0xf3, 0xaa);			   /* rep stosb */

	assert_int_equal(stall_before(&code, 0), STALL_NO_ACCESS);
	assert_int_equal(stall_before(&code, 1), STALL_OVERWRITTEN);
	assert_int_equal(stall_before(&code, 2), STALL_TARGET);
	assert_int_equal(stall_before(&code, 3), STALL_OPAQUE);
	assert_int_equal(stall_before(&code, 4), STALL_OPAQUE);
	assert_int_equal(stall_before(&code, 5), STALL_FOUND);
	assert_int_equal(code.insns.at[4].op, MEMORY_ATOMIC);
	assert_int_equal(stall_before(&code, 6), STALL_NO_ACCESS);
	assert_int_equal(stall_before(&code, 7), STALL_FOUND);
	assert_int_equal(code.insns.at[7].operand.base, RDI);
}

static void a_register_has_one_definition_or_none(void **state)
{
	DECODE(code, ISA_X86_64, 0x48, 0x8b, 0x47, 0x08, /* mov 8(%rdi),%rax */
	       0x48, 0x89, 0x30,			 /* 1: mov %rsi,(%rax) */
	       0x48, 0xff, 0xce,			 /* dec %rsi */
	       0x75, 0xf8);				 /* jne 1b */
	const struct insn *store = &code.insns.at[1], *definition;

	assert_true(routine_definition(&code, store, RAX, &definition));
	assert_ptr_equal(definition, &code.insns.at[0]);
	assert_true(routine_definition(&code, store, RDI, &definition));
	assert_null(definition);
	assert_false(routine_definition(&code, store, RSI, &definition));
}

static void addresses_follow_from_registers(void **state)
{
	DECODE(code, ISA_ARM64, 0x20, 0xd8, 0x62, 0xf8, /* ldr x0, [x1, w2, sxtw #3] */
	       0x20, 0x00, 0x00, 0x58);			/* ldr x0, .+4 */
	struct registers registers = { { [1] = 0x5000, [2] = 0x7ffffffff }, 0x6 };
	uint64_t address;

	assert_true(operand_address(&code.insns.at[0].operand, &registers, 0, &address));
	assert_int_equal(address, 0x5000 - 8);
	assert_true(operand_address(&code.insns.at[1].operand, &registers, 0x70000, &address));
	assert_int_equal(address, 0x70000 + START + 8);
	registers.known = 0x2;
	assert_false(operand_address(&code.insns.at[0].operand, &registers, 0, &address));
}

static void a_global_needs_no_register(void **state)
{
	DECODE(code, ISA_ARM64, 0x00, 0x00, 0x00, 0xb0, /* adrp x0, .+0x1000 */
	       0x00, 0x40, 0x00, 0x91,			/* add x0, x0, #16 */
	       0x00, 0x04, 0x40, 0xf9,			/* ldr x0, [x0, #8] */
	       0x00, 0x00, 0x40, 0xf9);			/* ldr x0, [x0] */
	struct operand operand;

	assert_true(routine_constant_operand(&code, &code.insns.at[2], &operand));
	assert_int_equal(operand.displacement, START + 0x1000 + 24);
	assert_false(routine_constant_operand(&code, &code.insns.at[3], &operand));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_load_that_is_stored_back_is_an_update),
		cmocka_unit_test(what_cannot_be_known_is_told_apart),
		cmocka_unit_test(a_register_has_one_definition_or_none),
		cmocka_unit_test(addresses_follow_from_registers),
		cmocka_unit_test(a_global_needs_no_register),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
