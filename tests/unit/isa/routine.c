/* What follows from the order of instructions. The bytes are as GNU as gives them. */
#include "isa/recovery.h"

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
	struct recovered address;

	assert_true(recover_address(&code, &code.insns.at[2], &code.insns.at[3], &address));
	assert_int_equal(address.operand.displacement, START + 0x1000 + 24);
	assert_false(address.indirect);
	assert_true(recover_address(&code, &code.insns.at[3], &code.insns.at[4], &address));
	assert_true(address.indirect);
	assert_int_equal(address.holder.displacement, START + 0x1000 + 24);
}

static void an_overwritten_base_is_recovered(void **state)
{
	DECODE(code, ISA_X86_64, 0x48, 0x8d, 0x47, 0x10, /* lea 16(%rdi),%rax */
	       0x48, 0x8b, 0x40, 0x08,			 /* mov 8(%rax),%rax */
	       0x48, 0x8b, 0x36,			 /* mov (%rsi),%rsi */
	       0x48, 0x8b, 0x36);			 /* mov (%rsi),%rsi */
	const struct insn *at = code.insns.at;
	struct recovered address;

	assert_true(recover_address(&code, at + 1, at + 2, &address));
	assert_false(address.indirect);
	assert_int_equal(address.operand.base, RDI);
	assert_int_equal(address.operand.displacement, 24);
	assert_false(recover_address(&code, at + 2, at + 3, &address));
	assert_false(recover_address(&code, at + 3, at + 4, &address));
}

static void unoptimised_code_goes_through_its_stack(void **state)
{
	DECODE(code, ISA_X86_64, 0x48, 0x8b, 0x45, 0xf8, /* mov -8(%rbp),%rax */
	       0x48, 0x8b, 0x40, 0x08,			 /* mov 8(%rax),%rax */
	       0x48, 0x8d, 0x50, 0x01,			 /* lea 1(%rax),%rdx */
	       0x48, 0x8b, 0x45, 0xf8,			 /* mov -8(%rbp),%rax */
	       0x48, 0x89, 0x50, 0x08);			 /* mov %rdx,8(%rax) */
	const struct insn *at = code.insns.at;
	struct recovered address;
	struct operand holder;

	assert_int_equal(routine_memory_op(&code, at + 1), MEMORY_UPDATE);
	assert_true(recover_address(&code, at + 1, at + 2, &address) && address.indirect);
	assert_int_equal(address.holder.displacement, -8);
	assert_int_equal(address.operand.displacement, 8);
	assert_int_equal(recover_loaded_register(&code, at + 2, &holder), REGISTER_NONE);
	assert_int_equal(recover_loaded_register(&code, at + 4, &holder), RAX);
	assert_int_equal(holder.displacement, -8);
}

static void an_element_is_updated_only_at_the_same_index(void **state)
{
#define ELEMENT(shift)                                                                             \
	0x48, 0x8b, 0x45, 0xf8,		 /* mov -8(%rbp),%rax */                                   \
		0x48, 0xc1, 0xe0, shift, /* shl $shift,%rax */                                     \
		0x48, 0x01, 0xf8	 /* add %rdi,%rax */
#define LOAD 0x8b, 0x10			 /* mov (%rax),%edx */
#define STORE 0x89, 0x10		 /* mov %edx,(%rax) */
#define STEP 0x48, 0xff, 0x45, 0xf8	 /* incq -8(%rbp) */
	DECODE(same, ISA_X86_64, ELEMENT(3), LOAD, ELEMENT(3), STORE);
	DECODE(scaled, ISA_X86_64, ELEMENT(3), LOAD, ELEMENT(4), STORE);
	DECODE(next, ISA_X86_64, ELEMENT(3), LOAD, STEP, ELEMENT(3), STORE);

	assert_int_equal(routine_memory_op(&same, &same.insns.at[3]), MEMORY_UPDATE);
	assert_int_equal(routine_memory_op(&scaled, &scaled.insns.at[3]), MEMORY_LOAD);
	assert_int_equal(routine_memory_op(&next, &next.insns.at[3]), MEMORY_LOAD);
}

static void a_loop_is_entered_only_once(void **state)
{
	DECODE(loop, ISA_X86_64, 0xeb, 0x03,   /* jmp 2f */
	       0xf0, 0xff, 0x07,	       /* 1: lock incl (%rdi) */
	       0xff, 0xce,		       /* 2: dec %esi */
	       0x75, 0xf9);		       /* jne 1b */
	DECODE(choice, ISA_X86_64, 0x74, 0x03, /* 1: je 2f */
	       0xf0, 0xff, 0x07,	       /* lock incl (%rdi) */
	       0xff, 0xce,		       /* 2: dec %esi */
	       0x75, 0xf7);		       /* jne 1b */

	assert_int_equal(stall_before(&loop, 2), STALL_FOUND);
	assert_int_equal(stall_before(&choice, 2), STALL_TARGET);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_load_that_is_stored_back_is_an_update),
		cmocka_unit_test(what_cannot_be_known_is_told_apart),
		cmocka_unit_test(a_register_has_one_definition_or_none),
		cmocka_unit_test(addresses_follow_from_registers),
		cmocka_unit_test(a_global_needs_no_register),
		cmocka_unit_test(an_overwritten_base_is_recovered),
		cmocka_unit_test(unoptimised_code_goes_through_its_stack),
		cmocka_unit_test(an_element_is_updated_only_at_the_same_index),
		cmocka_unit_test(a_loop_is_entered_only_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
