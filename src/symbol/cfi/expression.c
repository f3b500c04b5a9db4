/* The DWARF expressions that unwind rules use. They have no branches, so each one ends. */
#include <dwarf.h>

#include "base/macros.h"
#include "symbol/cfi/cfi.h"

struct machine {
	uint64_t stack[16];
	size_t depth;
	bool failed;
};

static void push(struct machine *machine, uint64_t value)
{
	if (machine->depth < ARRAY_SIZE(machine->stack))
		machine->stack[machine->depth++] = value;
	else
		machine->failed = true;
}

static uint64_t pop(struct machine *machine)
{
	machine->failed |= !machine->depth;
	return machine->depth ? machine->stack[--machine->depth] : 0;
}

static void push_register(struct machine *machine, const struct cfi_registers *registers,
			  uint64_t number, uint64_t offset)
{
	if (number < CFI_REGISTERS && (registers->known >> number & 1))
		push(machine, registers->value[number] + offset);
	else
		machine->failed = true;
}

static void combine(struct machine *machine, uint8_t operation)
{
	uint64_t b = pop(machine);
	uint64_t a = pop(machine);

	switch (operation) {
	case DW_OP_plus:
		return push(machine, a + b);
	case DW_OP_minus:
		return push(machine, a - b);
	case DW_OP_mul:
		return push(machine, a * b);
	case DW_OP_and:
		return push(machine, a & b);
	case DW_OP_or:
		return push(machine, a | b);
	case DW_OP_shl:
		return push(machine, b < 64 ? a << b : 0);
	case DW_OP_shr:
		return push(machine, b < 64 ? a >> b : 0);
	case DW_OP_ge:
		return push(machine, (int64_t)a >= (int64_t)b);
	case DW_OP_lt:
		return push(machine, (int64_t)a < (int64_t)b);
	default:
		machine->failed = true;
	}
}

bool cfi_evaluate(struct cfi_expression expression, const struct cfi_registers *registers,
		  const struct cfi_memory *memory, uint64_t frame, uint64_t *value)
{
	struct machine machine;

	machine.depth = 0;
	machine.failed = false;
	for (size_t i = 0; i < expression.count && !machine.failed; i++) {
		const Dwarf_Op *op = &expression.ops[i];
		uint64_t word = 0;

		if (op->atom == DW_OP_call_frame_cfa) {
			push(&machine, frame);
		} else if (op->atom == DW_OP_plus_uconst) {
			push(&machine, pop(&machine) + op->number);
		} else if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx) {
			push_register(&machine, registers, op->number,
				      op->atom == DW_OP_bregx ? op->number2 : 0);
		} else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
			push_register(&machine, registers, op->atom - DW_OP_breg0, op->number);
		} else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
			push(&machine, op->atom - DW_OP_lit0);
		} else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) {
			push(&machine, op->number);
		} else if (op->atom == DW_OP_deref) {
			machine.failed |= !cfi_read(memory, pop(&machine), &word);
			push(&machine, word);
		} else if (op->atom == DW_OP_drop) {
			pop(&machine);
		} else if (op->atom != DW_OP_stack_value) {
			combine(&machine, op->atom);
		}
	}
	*value = pop(&machine);
	return !machine.failed;
}
