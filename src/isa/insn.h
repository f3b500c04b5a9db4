/*
 * Machine code as the analyses see it: where control goes, which memory is touched, and which
 * registers change. Both instruction sets are decoded on every machine.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum isa {
	ISA_X86_64,
	ISA_ARM64,
};

/* General registers have their DWARF numbers, all below ISA_REGISTERS. */
#define ISA_REGISTERS 32
#define REGISTER_NONE 0xff
#define REGISTER_PC 0xfe /* as a base: the displacement is then the whole address */

enum insn_flow {
	FLOW_NEXT,
	FLOW_BRANCH, /* to the target or the next instruction */
	FLOW_JUMP,
	FLOW_CALL,
	FLOW_STOP, /* a return or a trap */
};

enum memory_op {
	MEMORY_NONE,
	MEMORY_LOAD,
	MEMORY_STORE,
	MEMORY_UPDATE, /* reads, then writes */
	MEMORY_ATOMIC,
};

static inline bool memory_op_writes(enum memory_op op)
{
	return op >= MEMORY_STORE;
}

enum index_width {
	INDEX_64,
	INDEX_UNSIGNED_32,
	INDEX_SIGNED_32,
};

/* base + (index << shift) + displacement, with the registers as they were before. */
struct operand {
	int64_t displacement;
	uint8_t base;
	uint8_t index;
	uint8_t shift;
	uint8_t index_width; /* enum index_width */
};

struct insn {
	uint64_t address;
	uint64_t target;	/* of a direct branch, jump or call; otherwise 0 */
	struct operand operand; /* of @op and @result */
	uint32_t written;	/* a bit for each register that may change, even in part */
	uint32_t operation;	/* equal for those that compute alike, in whichever registers */
	int16_t base_step;	/* added to the base afterwards, which @written leaves out */
	uint16_t size;		/* of the access; 0 if it depends on the vector length */
	uint8_t length;
	uint8_t flow; /* enum insn_flow */
	uint8_t op;   /* enum memory_op; the stack slots of push, pop and call do not count */
	/*
	 * The register that receives the 64 bits which @op loads or, without @op, the operand's own
	 * value, as from a move or an addition. Or REGISTER_NONE.
	 */
	uint8_t result;
	bool opaque;  /* general registers do not give the address: a vector index, or a segment */
	bool repeats; /* a string instruction, which an interrupt leaves unfinished */
	bool padding; /* a no-op */
};

/* Decodes the instruction that starts @bytes and lies at @address. False if there is none. */
bool insn_decode(enum isa isa, const uint8_t *bytes, size_t size, uint64_t address,
		 struct insn *insn);

/* Whether @insn may leave another value in the register @number. */
static inline bool insn_changes(const struct insn *insn, uint8_t number)
{
	return number < ISA_REGISTERS &&
	       ((insn->written >> number & 1) || (insn->base_step && insn->operand.base == number));
}

struct registers {
	uint64_t value[ISA_REGISTERS];
	uint32_t known; /* a bit for each */
};

/* @bias is added to an address that is relative to the code. False if a register is unknown. */
bool operand_address(const struct operand *operand, const struct registers *registers,
		     uint64_t bias, uint64_t *address);
