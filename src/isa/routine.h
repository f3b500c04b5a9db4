/* A function's instructions, and what follows from their order. */
#pragma once

#include "base/vec.h"
#include "isa/insn.h"

struct jump {
	uint32_t to; /* indexes of instructions */
	uint32_t from;
};

/* All zeroes is an empty one. */
struct routine {
	enum isa isa;
	struct VEC_OF(struct insn) insns;
	struct VEC_OF(struct jump) jumps; /* by target */
};

/* Decodes from the function's start up to the first bytes that are no instruction. 0 or -ENOMEM. */
int routine_decode(struct routine *routine, enum isa isa, const uint8_t *bytes, size_t size,
		   uint64_t address);
void routine_free(struct routine *routine);

/* The instruction that starts at @address, or NULL. */
const struct insn *routine_find(const struct routine *routine, uint64_t address);

/* The instruction that ran just before @insn, or NULL if that could be another one. */
const struct insn *routine_previous(const struct routine *routine, const struct insn *insn);

/* Why an interrupted instruction tells of no access. */
enum stall {
	STALL_FOUND,
	STALL_NO_ACCESS,   /* the instruction before it touches no memory */
	STALL_TARGET,	   /* it can be jumped to, so the one before it is not known */
	STALL_OVERWRITTEN, /* the access changed a register that its address depends on */
	STALL_OPAQUE,
};

/*
 * An interrupt lands after the instruction that held the CPU up. This gives that instruction for
 * an interrupt at @next.
 */
enum stall routine_stalled(const struct routine *routine, const struct insn *next,
			   const struct insn **stalled);

/* What @insn does to memory. A load counts as an update if its block goes on to store there. */
enum memory_op routine_memory_op(const struct routine *routine, const struct insn *insn);

/*
 * The one instruction that gives the register @number the value it has before @insn. False if there
 * are several. True and NULL if it still holds what it held when the function was called.
 */
bool routine_definition(const struct routine *routine, const struct insn *insn, uint8_t number,
			const struct insn **definition);
