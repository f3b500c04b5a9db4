/* The decoders behind insn_decode(), which hands them an instruction that does nothing. */
#pragma once

#include "isa/insn.h"

bool x86_decode(const uint8_t *bytes, size_t size, struct insn *insn);

/* Every word is taken for an instruction. */
void arm64_decode(uint32_t word, struct insn *insn);

/* The loads, stores and atomics of the base set, and those of SVE. */
void arm64_decode_memory(uint32_t word, struct insn *insn);
void arm64_decode_sve(uint32_t word, struct insn *insn);

/* Number 31 is the stack pointer in some fields, and in the others a register that reads zero. */
#define ARM64_ZERO_OR_SP 31

static inline uint32_t bits_of(uint32_t word, int high, int low)
{
	return word >> low & ((1U << (high - low + 1)) - 1);
}

static inline int64_t signed_bits_of(uint32_t word, int high, int low)
{
	int64_t sign = INT64_C(1) << (high - low);

	return (bits_of(word, high, low) ^ sign) - sign;
}

static inline bool bit_of(uint32_t word, int bit)
{
	return word >> bit & 1;
}

/* For a field in which 31 is the zero register. */
static inline void arm64_writes(struct insn *insn, uint32_t number)
{
	if (number < ARM64_ZERO_OR_SP)
		insn->written |= 1U << number;
}
