#include "isa/recovery.h"

/* How many moves and additions a base is followed back through. */
#define STEP_LIMIT 4

/* How many instructions back a definition or a load is looked for. */
#define DISTANCE 8

/* adrp, then add. */
#define CONSTANT_STEPS 2

/* The move, addition or load shortly before @insn, in its block, that gives @number its value. */
static const struct insn *near_definition(const struct routine *routine, const struct insn *insn,
					  uint8_t number)
{
	for (int i = 0; i < DISTANCE && (insn = routine_previous(routine, insn)); i++)
		if (insn_changes(insn, number))
			return insn->result == number ? insn : NULL;
	return NULL;
}

/* Whether the instructions from @first up to @end leave the register @number alone. */
static bool insns_keep(const struct insn *first, const struct insn *end, uint8_t number)
{
	while (first < end && !insn_changes(first, number))
		first++;
	return first == end;
}

static void add_displacement(struct operand *sum, int64_t displacement)
{
	sum->displacement = (int64_t)((uint64_t)sum->displacement + (uint64_t)displacement);
}

/* arm64 makes the address of every global in a register, perhaps in an earlier block. */
static bool find_constant(const struct routine *routine, const struct insn *insn,
			  struct operand *operand)
{
	*operand = insn->operand;
	for (int step = 0; step < CONSTANT_STEPS && operand->base != REGISTER_PC; step++) {
		if (insn->operand.index != REGISTER_NONE ||
		    !routine_definition(routine, insn, operand->base, &insn) || !insn || insn->op ||
		    insn->result != operand->base)
			return false;
		operand->base = insn->operand.base;
		add_displacement(operand, insn->operand.displacement);
	}
	return operand->base == REGISTER_PC;
}

/* Replaces the base of @operand with the @sum that made it. False if both have an index. */
static bool substitute(struct operand *operand, struct operand sum)
{
	add_displacement(&sum, operand->displacement);
	if (operand->index == REGISTER_NONE) {
		*operand = sum;
		return true;
	}
	operand->base = sum.base;
	operand->displacement = sum.displacement;
	return sum.index == REGISTER_NONE;
}

/* False if the base is lost; *@load is then the load that gave it, if that is all it lacks. */
static bool restate(const struct routine *routine, const struct insn *insn, const struct insn *now,
		    struct operand *operand, const struct insn **load)
{
	*operand = insn->operand;
	*load = NULL;
	for (int step = 0; step < STEP_LIMIT && insns_keep(insn, now, operand->index); step++) {
		if (insns_keep(insn, now, operand->base))
			return true;
		insn = near_definition(routine, insn, operand->base);
		if (insn && insn->op)
			*load = insn;
		if (!insn || insn->op || !substitute(operand, insn->operand))
			break;
	}
	return false;
}

static bool find_holder(const struct routine *routine, const struct insn *load,
			const struct insn *now, struct operand *holder)
{
	const struct insn *earlier;

	return restate(routine, load, now, holder, &earlier) ||
	       find_constant(routine, load, holder);
}

bool recover_address(const struct routine *routine, const struct insn *insn, const struct insn *now,
		     struct recovered *address)
{
	const struct insn *load;

	*address = (struct recovered){ 0 };
	if (insn->base_step)
		return false;
	if (restate(routine, insn, now, &address->operand, &load))
		return true;
	if (!load)
		return find_constant(routine, insn, &address->operand);
	address->indirect = true;
	address->operand.base = REGISTER_NONE;
	return find_holder(routine, load, now, &address->holder);
}

uint8_t recover_loaded_register(const struct routine *routine, const struct insn *last,
				struct operand *holder)
{
	const struct insn *at = last;
	uint8_t found = REGISTER_NONE;
	struct operand place;

	/* In a chain of loads, the earliest is that of a pointer. */
	for (int i = 0; at && i < DISTANCE; i++, at = routine_previous(routine, at)) {
		if (at->op && at->result != REGISTER_NONE &&
		    insns_keep(at + 1, last + 1, at->result) &&
		    find_holder(routine, at, last + 1, &place)) {
			found = at->result;
			*holder = place;
		}
	}
	return found;
}
