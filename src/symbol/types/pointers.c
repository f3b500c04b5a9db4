#include "symbol/types/pointers.h"

#include <dwarf.h>

#include "base/text.h"

#define NESTING_LIMIT 64
/* How many instructions a value is followed back through. */
#define STEP_LIMIT 6

/* rdi and x0. */
#define X86_FIRST_ARGUMENT 5
#define ARM64_FIRST_ARGUMENT 0

struct inquiry {
	struct globals *globals;
	const struct routine *routine;
	Dwarf_Die *function;
};

/* What is asked of the variables in scope: what does @number plus @offset point to at @pc? */
struct question {
	const struct inquiry *inquiry;
	uint64_t pc;
	uint8_t number;
	int64_t offset;
	struct pointee *best;
};

bool pointee_is_named(const struct pointee *pointee)
{
	return pointee->name[0] && !text_equal(pointee->name, "this") &&
	       !text_equal(pointee->name, "self") && !name_is_reserved(pointee->name);
}

static bool is_inside(struct pointee *pointee)
{
	return (uint64_t)pointee->offset < type_size(&pointee->type);
}

/*
 * A register often stands for an object and for its first member, so the larger says more. A name
 * of the program's own, which is met first, says more than that of an inlined function's "this".
 */
static int64_t merit(struct pointee *pointee)
{
	const char *keyword;

	if (!pointee->type.addr)
		return -1;
	return (int64_t)type_size(&pointee->type) * 4 + is_inside(pointee) * 2 +
	       (type_record_name(&pointee->type, &keyword) != NULL);
}

static void offer(struct pointee *best, struct pointee *other)
{
	if (merit(other) > merit(best))
		*best = *other;
}

/* What the pointer that is stored at @holder points to. */
static bool dereference(struct pointee *holder, int64_t offset, struct pointee *target)
{
	uint64_t size = type_size(&holder->type);
	struct layout_field field;
	const char *keyword;

	if (holder->indexed && layout_has_array(&holder->type))
		return false;
	if (size && !holder->variable && holder->offset >= 0)
		holder->offset %= (int64_t)size;
	*target = (struct pointee){ .offset = offset };
	if (!layout_find(&holder->type, (uint64_t)holder->offset, &field) ||
	    field.leaf_offset != (uint64_t)holder->offset ||
	    !type_target(&field.leaf, &target->type))
		return false;

	/* A container hides its members, so what leads to it says more than its type. */
	bool by_name = holder->variable || (!field.path[0] && pointee_is_named(holder));
	const char *owner = by_name ? holder->name : type_record_name(&holder->type, &keyword);

	return !owner || snprintf(target->name, sizeof(target->name), "%.*s%s",
				  (int)strcspn(owner, by_name ? "" : "<"), owner, field.path) >= 0;
}

/* The register and offset of a DW_OP_breg or DW_OP_reg. */
static bool register_of(const Dwarf_Op *op, uint64_t *number, int64_t *offset)
{
	bool based = op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31;

	*number = op->atom == DW_OP_bregx ? op->number :
					    (uint64_t)op->atom - (based ? DW_OP_breg0 : DW_OP_reg0);
	*offset = (int64_t)(op->atom == DW_OP_bregx ? op->number2 : based ? op->number : 0);
	return *number < ISA_REGISTERS;
}

static bool call_frame_at(const struct question *question, uint64_t *number, int64_t *offset)
{
	Dwarf_CFI *cfi = dwarf_getcfi_elf(question->inquiry->globals->binary->file->elf);
	auto_free Dwarf_Frame *frame = NULL;
	Dwarf_Op *ops;
	size_t count;
	bool found = cfi && dwarf_cfi_addrframe(cfi, question->pc, &frame) == 0 &&
		     dwarf_frame_cfa(frame, &ops, &count) == 0 && count == 1 &&
		     register_of(ops, number, offset);

	dwarf_cfi_end(cfi);
	return found;
}

static bool frame_base_at(const struct question *question, uint64_t *number, int64_t *offset)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(question->inquiry->function, DW_AT_frame_base, &attribute) ||
	    dwarf_getlocation_addr(&attribute, question->pc, &ops, &count, 1) != 1 || count != 1)
		return false;
	return ops->atom == DW_OP_call_frame_cfa ? call_frame_at(question, number, offset) :
						   register_of(ops, number, offset);
}

/* @ops place the part of @variable that starts at its offset. */
static void take_piece(const struct question *question, struct pointee variable,
		       const Dwarf_Op *ops, size_t count, bool whole)
{
	bool computed = count == 2 && ops[1].atom == DW_OP_stack_value;
	uint64_t number;
	int64_t offset;
	struct pointee target;

	if (count != 1U + computed ||
	    !(ops->atom == DW_OP_fbreg ? frame_base_at(question, &number, &offset) :
					 register_of(ops, &number, &offset)) ||
	    number != question->number)
		return;
	if (ops->atom == DW_OP_fbreg)
		offset += (int64_t)ops->number;
	if (computed || (ops->atom >= DW_OP_reg0 && ops->atom <= DW_OP_reg31)) {
		if (!dereference(&variable, question->offset - offset, &target))
			return;
		/* The stack pointer may equal a pointer to one local, and reach others. */
		if (is_inside(&target) || ops->atom != DW_OP_fbreg)
			offer(question->best, &target);
	} else if (whole) {
		variable.offset = question->offset - offset;
		if (is_inside(&variable))
			offer(question->best, &variable);
	}
}

static void take_variable(const struct question *question, Dwarf_Die *die)
{
	struct pointee variable = { .variable = true };
	Dwarf_Attribute location;
	Dwarf_Op *ops;
	size_t count, first = 0;

	if (!dwarf_attr(die, DW_AT_location, &location) ||
	    dwarf_getlocation_addr(&location, question->pc, &ops, &count, 1) != 1 ||
	    !type_of(die, &variable.type))
		return;
	text_copy(variable.name, sizeof(variable.name), dwarf_diename(die) ?: "");
	for (size_t i = 0; i < count; i++) {
		if (ops[i].atom != DW_OP_piece)
			continue;
		take_piece(question, variable, ops + first, i - first, false);
		variable.offset += (int64_t)ops[i].number;
		first = i + 1;
	}
	if (first == 0)
		take_piece(question, variable, ops, count, true);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static void take_scope(const struct question *question, Dwarf_Die *scope, int depth)
{
	Dwarf_Die die;

	for (int more = dwarf_child(scope, &die); more == 0 && depth < NESTING_LIMIT;
	     more = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
			take_variable(question, &die);
		else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
			 dwarf_haspc(&die, question->pc) > 0)
			take_scope(question, &die, depth + 1);
	}
}

static void ask_variables(const struct inquiry *inquiry, uint64_t pc, uint8_t number,
			  int64_t offset, struct pointee *best)
{
	take_scope(&(struct question){ inquiry, pc, number, offset, best }, inquiry->function, 0);
}

static void offer_global(const struct inquiry *inquiry, uint64_t address, struct pointee *best)
{
	struct global *global =
		globals_find(inquiry->globals, address, inquiry->routine->insns.at[0].address);
	struct pointee found = { .variable = true };

	if (!global || !global->variable.addr || !type_of(&global->variable, &found.type))
		return;
	found.offset = (int64_t)(address - global->address);
	text_copy(found.name, sizeof(found.name), global->name);
	offer(best, &found);
}

static void follow_operand(const struct inquiry *inquiry, const struct insn *insn, int64_t offset,
			   int steps, struct pointee *best);

/* Offers what the register @number plus @offset points to just before @insn. */
// NOLINTNEXTLINE(misc-no-recursion): the steps are limited
static void follow_register(const struct inquiry *inquiry, const struct insn *insn, uint8_t number,
			    int64_t offset, int steps, struct pointee *best)
{
	const struct insn *definition;
	struct pointee holder = { 0 }, target;

	ask_variables(inquiry, insn->address, number, offset, best);
	if (!steps || !routine_definition(inquiry->routine, insn, number, &definition))
		return;
	ask_variables(inquiry,
		      definition ? definition->address + definition->length :
				   inquiry->routine->insns.at[0].address,
		      number, offset, best);
	if (!definition || definition->result != number)
		return;
	if (!definition->op) {
		follow_operand(inquiry, definition, offset, steps - 1, best);
		return;
	}
	follow_operand(inquiry, definition, 0, steps - 1, &holder);
	if (holder.type.addr && dereference(&holder, offset, &target))
		offer(best, &target);
}

/* The same for the operand of @insn, with no knowledge of its index. */
// NOLINTNEXTLINE(misc-no-recursion): the steps are limited
static void follow_operand(const struct inquiry *inquiry, const struct insn *insn, int64_t offset,
			   int steps, struct pointee *best)
{
	const struct operand *operand = &insn->operand;
	bool indexed = operand->index != REGISTER_NONE;
	struct pointee found = { 0 };

	offset += operand->displacement;
	if (operand->base >= ISA_REGISTERS)
		offer_global(inquiry, (uint64_t)offset, &found);
	else
		follow_register(inquiry, insn, operand->base, offset, steps, &found);
	if (!found.type.addr && indexed && !operand->shift)
		follow_register(inquiry, insn, operand->index, offset, steps, &found);
	found.indexed |= indexed;
	offer(best, &found);
}

bool pointee_of_argument(struct globals *globals, const struct routine *routine,
			 const struct insn *call, int64_t offset, struct pointee *pointee)
{
	struct inquiry inquiry = { globals, routine,
				   binary_function_die(globals->binary, call->address) };
	bool is_x86 = routine->isa == ISA_X86_64;

	*pointee = (struct pointee){ 0 };
	if (inquiry.function)
		follow_register(&inquiry, call, is_x86 ? X86_FIRST_ARGUMENT : ARM64_FIRST_ARGUMENT,
				offset, STEP_LIMIT, pointee);
	return pointee->type.addr;
}

bool pointee_of_operand(struct globals *globals, const struct routine *routine,
			const struct insn *insn, const uint64_t *index, uint64_t address,
			struct pointee *pointee)
{
	struct inquiry inquiry = { globals, routine,
				   binary_function_die(globals->binary, insn->address) };
	const struct operand *operand = &insn->operand;

	*pointee = (struct pointee){ 0 };
	if (insn->opaque || !inquiry.function)
		return false;
	if (!index || operand->base >= ISA_REGISTERS) {
		follow_operand(&inquiry, insn, 0, STEP_LIMIT, pointee);
		return pointee->type.addr;
	}
	follow_register(&inquiry, insn, operand->base,
			(int64_t)((uint64_t)operand->displacement + *index), STEP_LIMIT, pointee);
	/* Unscaled, either of the two registers may be the pointer. */
	if (!pointee->type.addr && operand->index != REGISTER_NONE && !operand->shift)
		follow_register(&inquiry, insn, operand->index, (int64_t)(address - *index),
				STEP_LIMIT, pointee);
	return pointee->type.addr;
}
