/* arm64's branches and arithmetic, as far as addresses depend on them. */
#include "isa/decoders.h"

/* x0 to x18, and the link register. */
#define CALLER_SAVED 0x4007ffff

#define NOP 0xd503201f

static void branch(struct insn *insn, enum insn_flow flow, int64_t words)
{
	insn->flow = flow;
	insn->target = insn->address + (uint64_t)words * insn->length;
}

static void decode_control(uint32_t word, struct insn *insn)
{
	if (bits_of(word, 30, 26) == 0x05) { /* b, bl */
		branch(insn, bit_of(word, 31) ? FLOW_CALL : FLOW_JUMP, signed_bits_of(word, 25, 0));
	} else if (bits_of(word, 30, 25) == 0x1a || bits_of(word, 31, 24) == 0x54) { /* cbz, b.eq */
		branch(insn, FLOW_BRANCH, signed_bits_of(word, 23, 5));
	} else if (bits_of(word, 30, 25) == 0x1b) { /* tbz */
		branch(insn, FLOW_BRANCH, signed_bits_of(word, 18, 5));
	} else if (bits_of(word, 31, 25) == 0x6b) { /* br, blr, ret */
		uint32_t kind = bits_of(word, 23, 21);

		insn->flow = kind == 0 ? FLOW_JUMP : kind == 1 ? FLOW_CALL : FLOW_STOP;
	} else if (bits_of(word, 31, 21) == 0x6a0) { /* svc */
		arm64_writes(insn, 0);
	} else if (bits_of(word, 31, 24) == 0xd4) { /* brk, hlt */
		insn->flow = FLOW_STOP;
	} else if (bits_of(word, 31, 21) == 0x6a9) { /* mrs */
		arm64_writes(insn, bits_of(word, 4, 0));
	}
	insn->padding = word == NOP;
	if (insn->flow == FLOW_CALL)
		insn->written = CALLER_SAVED;
}

static void decode_immediate(uint32_t word, struct insn *insn)
{
	uint8_t to = bits_of(word, 4, 0);
	uint32_t group = bits_of(word, 25, 23);
	bool may_set_sp = (group == 2 && !bit_of(word, 29)) || (group == 4 && ~word >> 29 & 3);

	if (to == ARM64_ZERO_OR_SP && !may_set_sp)
		return;
	insn->written = 1U << to;
	if (group <= 1) { /* adr, adrp */
		uint64_t offset =
			(uint64_t)signed_bits_of(word, 23, 5) << 2 | bits_of(word, 30, 29);

		insn->result = to;
		insn->operand.base = REGISTER_PC;
		insn->operand.displacement =
			(int64_t)(bit_of(word, 31) ? ((insn->address >> 12) + offset) << 12 :
						     insn->address + offset);
	} else if (group == 2 && bit_of(word, 31)) { /* add, sub */
		int64_t amount = bits_of(word, 21, 10) << (bit_of(word, 22) ? 12 : 0);

		insn->result = to;
		insn->operand.base = bits_of(word, 9, 5);
		insn->operand.displacement = bit_of(word, 30) ? -amount : amount;
	}
}

static void decode_registers(uint32_t word, struct insn *insn)
{
	uint8_t to = bits_of(word, 4, 0), first = bits_of(word, 9, 5);
	uint8_t second = bits_of(word, 20, 16);
	bool extends = bits_of(word, 29, 21) == 0x59; /* add or sub, whose 31 is sp */

	if (bits_of(word, 28, 21) == 0xd2) /* ccmp has flags in that field */
		return;
	if (to == ARM64_ZERO_OR_SP && !extends)
		return;
	insn->written = 1U << to;
	if (second == ARM64_ZERO_OR_SP)
		return;
	if ((word & 0xffe0ffe0) == 0xaa0003e0) { /* mov */
		insn->result = to;
		insn->operand.base = second;
	} else if (bits_of(word, 31, 21) == 0x458 && first != ARM64_ZERO_OR_SP) { /* add, lsl */
		insn->result = to;
		insn->operand = (struct operand){ 0, first, second, bits_of(word, 15, 10) };
	} else if (bits_of(word, 31, 21) == 0x459 && bits_of(word, 14, 13) == 2) { /* add, sxtw */
		insn->result = to;
		insn->operand =
			(struct operand){ 0, first, second, bits_of(word, 12, 10),
					  bit_of(word, 15) ? INDEX_SIGNED_32 : INDEX_UNSIGNED_32 };
	}
}

/* Few of them write a general register: conversions to integers, fmov, smov and umov. */
static void decode_vector(uint32_t word, struct insn *insn)
{
	uint32_t opcode = bits_of(word, 18, 16);
	bool converts = (word & 0x5f000000) == 0x1e000000 &&
			(!bit_of(word, 21) || bits_of(word, 15, 10) == 0);

	if ((converts && opcode != 2 && opcode != 3 && opcode != 7) ||
	    (word & 0xbfe0ec00) == 0x0e002c00)
		arm64_writes(insn, bits_of(word, 4, 0));
}

void arm64_decode(uint32_t word, struct insn *insn)
{
	uint32_t group = bits_of(word, 28, 25);

	if ((group & 0x5) == 0x4)
		arm64_decode_memory(word, insn);
	else if ((group & 0xe) == 0x8)
		decode_immediate(word, insn);
	else if ((group & 0xe) == 0xa)
		decode_control(word, insn);
	else if ((group & 0x7) == 0x5)
		decode_registers(word, insn);
	else if ((group & 0x7) == 0x7)
		decode_vector(word, insn);
	else if (group == 0x2)
		arm64_decode_sve(word, insn);
	else if (word >> 16 == 0) /* udf */
		insn->flow = FLOW_STOP;
}
