/* The address of an access whose registers have changed since, as after "mov 8(%rax),%rax". */
#pragma once

#include "isa/routine.h"

/* An address in terms of the registers at a later instruction. */
struct recovered {
	struct operand operand;
	bool indirect; /* the pointer that is stored at @holder must be added */
	struct operand holder;
};

/* That of @insn, just before @now, which follows it in its block. False if it is lost. */
bool recover_address(const struct routine *routine, const struct insn *insn, const struct insn *now,
		     struct recovered *address);

/*
 * A register that, just after @last, still holds the 64 bits which were loaded from @holder.
 * REGISTER_NONE if there is none.
 */
uint8_t recover_loaded_register(const struct routine *routine, const struct insn *last,
				struct operand *holder);
