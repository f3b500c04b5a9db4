/*
 * Whether a load is stored back. Unoptimised code works the address out anew for the store, so two
 * addresses are compared by a digest of how each was computed.
 */
#include "base/macros.h"
#include "base/map.h"
#include "isa/routine.h"

/* How many instructions a load's store may follow it by, and its address may begin before it. */
#define DISTANCE 24

/* How many instructions deep a value is followed. */
#define DEPTH_LIMIT 8

static bool same_operand(const struct operand *a, const struct operand *b)
{
	return a->base == b->base && a->index == b->index && a->shift == b->shift &&
	       a->displacement == b->displacement;
}

/* The last store from @first up to @load that has its operand, or NULL. */
static const struct insn *last_store(const struct insn *first, const struct insn *load)
{
	for (const struct insn *at = load; at > first; at--)
		if (memory_op_writes(at[-1].op) && same_operand(&at[-1].operand, &load->operand))
			return at - 1;
	return NULL;
}

static uint64_t digest_operand(const struct insn *first, const struct insn *insn, int depth);

/* Of the register @number just before @insn. Nothing is known before @first. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static uint64_t digest_register(const struct insn *first, const struct insn *insn, uint8_t number,
				int depth)
{
	while (insn > first && !insn_changes(insn - 1, number))
		insn--;
	if (insn == first)
		return number;
	insn--;
	if (!depth || insn->flow != FLOW_NEXT || insn->base_step || insn->op > MEMORY_LOAD)
		return hash_combine(insn->address, number);
	if (insn->op)
		return hash_combine(digest_operand(first, insn, depth - 1) + insn->operation,
				    (uintptr_t)last_store(first, insn));
	if (insn->result == number)
		return digest_operand(first, insn, depth - 1);
	return hash_combine(digest_register(first, insn, number, depth - 1), insn->operation);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static uint64_t digest_operand(const struct insn *first, const struct insn *insn, int depth)
{
	const struct operand *operand = &insn->operand;
	uint64_t base = digest_register(first, insn, operand->base, depth);

	if (operand->index != REGISTER_NONE)
		base = hash_combine(hash_combine(base, operand->shift),
				    digest_register(first, insn, operand->index, depth));
	return hash_combine(base, (uint64_t)operand->displacement);
}

enum memory_op routine_memory_op(const struct routine *routine, const struct insn *insn)
{
	size_t left = routine->insns.len - (size_t)(insn - routine->insns.at) - 1;
	const struct insn *first = insn, *last = insn + min_of(left, (size_t)DISTANCE);

	if (insn->op != MEMORY_LOAD)
		return insn->op;
	while (insn - first < DISTANCE && routine_previous(routine, first))
		first--;

	uint64_t address = digest_operand(first, insn, DEPTH_LIMIT);

	for (const struct insn *at = insn; at < last && at->flow == FLOW_NEXT; at++)
		if (memory_op_writes(at[1].op) &&
		    digest_operand(first, at + 1, DEPTH_LIMIT) == address)
			return at[1].op == MEMORY_ATOMIC ? MEMORY_ATOMIC : MEMORY_UPDATE;
	return MEMORY_LOAD;
}
