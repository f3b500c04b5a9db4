/* Bytes as a function of each instruction set, and all that is asked about one. */
#include "fuzz.h"
#include "isa/recovery.h"

/* Each question walks the function. */
#define SIZE_LIMIT 512

static void ask_about(const struct routine *routine, const struct insn *insn)
{
	const struct insn *other;
	struct recovered recovered;
	struct operand holder;
	uint64_t address;

	if (routine_find(routine, insn->address) != insn ||
	    (insn->result != REGISTER_NONE && !insn_changes(insn, insn->result)))
		abort();
	if (routine_stalled(routine, insn, &other) == STALL_FOUND &&
	    (!routine_memory_op(routine, other) ||
	     !operand_address(&other->operand, &(struct registers){ .known = UINT32_MAX }, 0,
			      &address)))
		abort();
	if (recover_address(routine, insn, insn + 1, &recovered) &&
	    (insn_changes(insn, recovered.operand.base) ||
	     insn_changes(insn, recovered.operand.index)))
		abort();
	if (recover_loaded_register(routine, insn, &holder) != REGISTER_NONE &&
	    insn_changes(insn, holder.base))
		abort();
	if (routine_definition(routine, insn, insn->operand.base, &other) && other &&
	    !insn_changes(other, insn->operand.base))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (enum isa isa = ISA_X86_64; size && size <= SIZE_LIMIT && isa <= ISA_ARM64; isa++) {
		struct routine routine = { 0 };

		if (routine_decode(&routine, isa, data, size, 0x1000) < 0)
			abort();
		vec_for_each(insn, &routine.insns)
			ask_about(&routine, insn);
		routine_free(&routine);
	}
	return 0;
}
