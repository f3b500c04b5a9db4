/* An x86-64 instruction taken apart, before any meaning is given to the parts. */
#pragma once

#include "isa/insn.h"
#include "isa/x86/form.h"

enum x86_map {
	MAP_ONE_BYTE,
	MAP_0F,
};

/* Registers are numbered as in the encoding, 0 to 15, or are REGISTER_NONE. */
struct x86_fields {
	const struct x86_form *form;
	int64_t immediate;    /* sign-extended */
	int64_t displacement; /* as written: EVEX scales a short one */
	uint16_t scheme;      /* LEGACY, VEX or EVEX */
	uint16_t selector;    /* NP, P66, PF3 or PF2 */
	uint8_t length;
	uint8_t map;
	uint8_t opcode;
	uint8_t vector_size;
	uint8_t reg, vvvv;
	uint8_t rm; /* without @memory: also the register in the opcode's low bits */
	uint8_t base, index, shift; /* the base may be REGISTER_PC */
	bool memory, short_displacement, broadcast;
	bool rex, w;
	bool lock, narrow_operand, narrow_address, thread_segment; /* F0, 66, 67, and fs or gs */
};

/* False if @bytes start with no known instruction. */
bool x86_split(const uint8_t *bytes, size_t size, struct x86_fields *fields);
