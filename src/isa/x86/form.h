/*
 * What tacho knows of x86-64's opcodes: a row for each run of them that behave alike. The first
 * row that matches counts. The facts are those of the opcode maps in Intel's and AMD's manuals.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The schemes and the selecting prefixes that a row is for. None of a kind means LEGACY, or any. */
enum {
	NP = 1 << 0,
	P66 = 1 << 1,
	PF3 = 1 << 2,
	PF2 = 1 << 3,
	ANY_PREFIX = NP | P66 | PF3 | PF2,
	LEGACY = 1 << 4,
	VEX = 1 << 5, /* also AMD's XOP */
	EVEX = 1 << 6,
	AVX = VEX | EVEX,
	SSE = LEGACY | VEX,
	ALL = LEGACY | AVX,
	W0 = 1 << 7,
	W1 = 1 << 8,
	IN_MEMORY = 1 << 9, /* what the r/m field names */
	IN_REGISTER = 1 << 10,
};

/* The size of the r/m operand: a number of bytes, or one of these. */
enum {
	BYTE = 1024, /* 1, and the registers are bytes too */
	WORD,	     /* the operand size: 2, 4 or 8 */
	PAIR,	     /* BYTE for an even opcode, WORD for an odd one */
	SLOT,	     /* of the stack */
	FAR,	     /* a WORD and a segment */
	BY_W,	     /* 4, or 8 with the W bit */
	VECTOR,
	HALF, /* of a vector */
	QUARTER,
	EIGHTH,
	PACKED,	   /* a vector, or MMX's 8 bytes without a prefix */
	FLOATS,	   /* a vector, or one float after F3, or one double after F2 */
	DUPLICATE, /* movddup's */
};

enum {
	READS = 1 << 0, /* the r/m operand, where that is memory */
	WRITES = 1 << 1,
	TO_RM = 1 << 2, /* a general register that changes, by the field that names it */
	TO_REG = 1 << 3,
	TO_VVVV = 1 << 4,
	TO_OPCODE = 1 << 5,
	BARE = 1 << 6,	    /* no ModRM byte follows */
	NO_MEMORY = 1 << 7, /* r/m is a register, whatever its mod field says */
	AT_RSI = 1 << 8,    /* the operand of a string instruction */
	AT_RDI = 1 << 9,
	COUNTED = 1 << 10,   /* a REP prefix counts rcx down */
	LOCKED = 1 << 11,    /* even without the prefix */
	GATHERS = 1 << 12,   /* the index is a vector */
	HALVES = 1 << 13,    /* a broadcast element has 2 bytes */
	UNALIGNED = 1 << 14, /* a short displacement counts elements, not whole operands */
	TINY = 1 << 15,	     /* and those have 1 or 2 bytes */
	PADS = 1 << 16,

	LOAD = READS | TO_REG,
	SET = WRITES | TO_RM,
	CHANGE = READS | SET,
};

enum x86_immediate {
	NO_IMMEDIATE,
	I8,
	I16,
	I24,
	I32,
	I_WORD,	   /* 2 or 4 bytes */
	I_PAIR,	   /* I8 for an even opcode, I_WORD for an odd one */
	I_FULL,	   /* 2, 4 or 8 bytes */
	I_ADDRESS, /* of the memory operand */
	TO_NEAR,   /* a target, 1 byte */
	TO_FAR,	   /* 4 bytes */
};

/* General registers, as bits by their DWARF numbers. */
enum {
	RAX = 1 << 0,
	RDX = 1 << 1,
	RCX = 1 << 2,
	RBX = 1 << 3,
	RSI = 1 << 4,
	RDI = 1 << 5,
	RBP = 1 << 6,
	RSP = 1 << 7,
	CALLER_SAVED = RAX | RDX | RCX | RSI | RDI | 0xf00, /* with r8 to r11 */
};

/* The values of the reg field that a row is for, where that field extends the opcode. */
#define REGS(first, last) .regs = ((2 << (last)) - (1 << (first)))
#define REG(only) REGS(only, only)

struct x86_form {
	uint8_t first, last; /* opcodes */
	uint16_t when;
	uint16_t size;
	uint32_t does;
	uint8_t immediate; /* enum x86_immediate */
	uint8_t flow;	   /* enum insn_flow */
	uint8_t regs;
	uint8_t modrm;	  /* the whole byte that the row is for, or 0 */
	uint16_t changes; /* the registers that no field names */
};

struct x86_forms {
	const struct x86_form *at;
	size_t count;
};

/* By the escape bytes or map number before the opcode. */
extern const struct x86_forms x86_one_byte, x86_0f_integer, x86_0f_vector, x86_0f38, x86_0f3a;
extern const struct x86_forms x86_map5, x86_map6, x86_xop8, x86_xop9, x86_xop10;
