/* arm64's loads, stores and atomics, by the classes of the architecture manual's index. */
#include "isa/decoders.h"

#define DATA(word) bits_of(word, 4, 0)
#define BASE(word) bits_of(word, 9, 5)
#define SECOND_DATA(word) bits_of(word, 14, 10)
#define THIRD(word) bits_of(word, 20, 16) /* an index, a status or an atomic's argument */
#define IS_VECTOR(word) bit_of(word, 26)
#define LOG_SIZE(word) bits_of(word, 31, 30)

/* How an immediate offset is used, as most classes encode it. */
enum indexing {
	POST_INDEX = 1,
	PRE_INDEX = 3,
};

static void set_access(struct insn *insn, uint32_t word, enum memory_op op, uint32_t size)
{
	insn->op = op;
	insn->size = (uint16_t)size;
	insn->operand.base = BASE(word);
}

static void set_offset(struct insn *insn, int64_t offset, uint32_t indexing)
{
	if (indexing != POST_INDEX)
		insn->operand.displacement = offset;
	if (indexing == POST_INDEX || indexing == PRE_INDEX)
		insn->base_step = (int16_t)offset;
}

static void loads_into(struct insn *insn, uint32_t number)
{
	arm64_writes(insn, number);
	if (insn->size == sizeof(uint64_t) && number != ARM64_ZERO_OR_SP)
		insn->result = (uint8_t)number;
}

/* ld1 to ld4 and their stores, of whole registers or of one lane. */
static void decode_structures(uint32_t word, struct insn *insn)
{
	static const uint8_t registers[16] = { 4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2 };
	uint32_t size = registers[bits_of(word, 15, 12)] * (bit_of(word, 30) ? 16U : 8U);

	if (bit_of(word, 24)) {
		uint32_t scale = bits_of(word, 15, 14);

		if (scale == 3)
			scale = bits_of(word, 11, 10);
		else if (scale == 2)
			scale += bit_of(word, 10);
		size = (bit_of(word, 13) * 2U + bit_of(word, 21) + 1) << scale;
	}
	if (!size)
		return;
	set_access(insn, word, bit_of(word, 22) ? MEMORY_LOAD : MEMORY_STORE, size);
	if (bit_of(word, 23) && THIRD(word) == ARM64_ZERO_OR_SP)
		set_offset(insn, size, POST_INDEX);
	else if (bit_of(word, 23))
		insn->written |= 1U << BASE(word);
}

/* Exclusive and ordered accesses, and compare-and-swap. An exclusive load begins an atomic. */
static void decode_exclusive(uint32_t word, struct insn *insn)
{
	bool ordered = bit_of(word, 23), loads = bit_of(word, 22), pair = bit_of(word, 21);
	uint32_t size = 1U << LOG_SIZE(word);

	if (ordered && !pair) { /* ldar, stlr */
		set_access(insn, word, loads ? MEMORY_LOAD : MEMORY_STORE, size);
		if (loads)
			loads_into(insn, DATA(word));
		return;
	}
	set_access(insn, word, MEMORY_ATOMIC, pair && !ordered ? 8U << bit_of(word, 30) : size);
	if (ordered) { /* cas */
		arm64_writes(insn, THIRD(word));
	} else if (pair && !bit_of(word, 31)) { /* casp */
		arm64_writes(insn, THIRD(word));
		arm64_writes(insn, THIRD(word) + 1);
	} else {
		arm64_writes(insn, loads ? DATA(word) : THIRD(word));
		if (loads && pair)
			arm64_writes(insn, SECOND_DATA(word));
	}
}

static void decode_literal(uint32_t word, struct insn *insn)
{
	uint32_t kind = LOG_SIZE(word);

	if (kind == 3) /* a prefetch */
		return;
	set_access(insn, word, MEMORY_LOAD, IS_VECTOR(word) || kind < 2 ? 4U << kind : 4);
	insn->operand.base = REGISTER_PC;
	insn->operand.displacement =
		(int64_t)(insn->address + (uint64_t)signed_bits_of(word, 23, 5) * 4);
	if (!IS_VECTOR(word))
		loads_into(insn, DATA(word));
}

static void decode_pair(uint32_t word, struct insn *insn)
{
	uint32_t kind = LOG_SIZE(word);
	bool loads = bit_of(word, 22);
	uint32_t each = IS_VECTOR(word) ? 4U << kind : kind == 2 ? 8 : 4;
	bool with_tag = !IS_VECTOR(word) && kind == 1 && !loads; /* stgp */

	if (kind == 3)
		return;
	set_access(insn, word, loads ? MEMORY_LOAD : MEMORY_STORE, with_tag ? 16 : 2 * each);
	set_offset(insn, signed_bits_of(word, 21, 15) * (with_tag ? 16 : each),
		   bits_of(word, 24, 23));
	if (loads && !IS_VECTOR(word)) {
		arm64_writes(insn, DATA(word));
		arm64_writes(insn, SECOND_DATA(word));
	}
}

/* The operation and size of a single register's access. False for a prefetch. */
static bool set_single(uint32_t word, struct insn *insn)
{
	uint32_t opcode = bits_of(word, 23, 22);
	bool loads = IS_VECTOR(word) ? opcode & 1 : opcode != 0;

	if (opcode >= 2 && (IS_VECTOR(word) ? LOG_SIZE(word) != 0 : LOG_SIZE(word) == 3))
		return false;
	set_access(insn, word, loads ? MEMORY_LOAD : MEMORY_STORE,
		   IS_VECTOR(word) && opcode >= 2 ? 16 : 1U << LOG_SIZE(word));
	if (loads && !IS_VECTOR(word))
		loads_into(insn, DATA(word));
	return true;
}

static void set_index(uint32_t word, struct insn *insn)
{
	if (THIRD(word) == ARM64_ZERO_OR_SP)
		return;
	insn->operand.index = THIRD(word);
	insn->operand.shift = bit_of(word, 12) ? (uint8_t)__builtin_ctz(insn->size) : 0;
	if (!bit_of(word, 13))
		insn->operand.index_width = bit_of(word, 15) ? INDEX_SIGNED_32 : INDEX_UNSIGNED_32;
}

/* ldadd and its kin, swp, and ldapr. */
static void decode_atomic(uint32_t word, struct insn *insn)
{
	uint32_t opcode = bits_of(word, 15, 12);

	if (opcode <= 8) {
		set_access(insn, word, MEMORY_ATOMIC, 1U << LOG_SIZE(word));
		arm64_writes(insn, DATA(word));
	} else if (opcode == 12) {
		set_access(insn, word, MEMORY_LOAD, 1U << LOG_SIZE(word));
		loads_into(insn, DATA(word));
	}
}

static void decode_single(uint32_t word, struct insn *insn)
{
	uint32_t form = bits_of(word, 11, 10);

	if (bit_of(word, 24)) {
		if (set_single(word, insn))
			insn->operand.displacement = (int64_t)bits_of(word, 21, 10) * insn->size;
	} else if (!bit_of(word, 21)) {
		if (set_single(word, insn))
			set_offset(insn, signed_bits_of(word, 20, 12), form);
	} else if (form == 2) {
		if (set_single(word, insn))
			set_index(word, insn);
	} else if (form == 0 && !IS_VECTOR(word)) {
		decode_atomic(word, insn);
	} else if (LOG_SIZE(word) == 3 && !IS_VECTOR(word)) { /* ldraa: its base is signed */
		set_access(insn, word, MEMORY_LOAD, sizeof(uint64_t));
		insn->opaque = true;
		insn->written |= (uint32_t)bit_of(word, 11) << BASE(word);
		arm64_writes(insn, DATA(word));
	}
}

/* Memory tags, and the instructions that copy or set memory: only what they change is known. */
static void decode_other(uint32_t word, struct insn *insn)
{
	arm64_writes(insn, DATA(word));
	insn->written |= 1U << BASE(word);
	if (!bit_of(word, 21))
		arm64_writes(insn, THIRD(word));
}

void arm64_decode_memory(uint32_t word, struct insn *insn)
{
	uint32_t class = bits_of(word, 29, 28);

	if (class == 3) {
		decode_single(word, insn);
	} else if (class == 2) {
		decode_pair(word, insn);
	} else if (class == 0) {
		if (IS_VECTOR(word) && !bit_of(word, 31))
			decode_structures(word, insn);
		else if (!IS_VECTOR(word) && !bit_of(word, 24))
			decode_exclusive(word, insn);
	} else if (!bit_of(word, 24)) {
		decode_literal(word, insn);
	} else if ((word & 0x04200c00) == 0) { /* ldapur, stlur */
		if (set_single(word, insn))
			insn->operand.displacement = signed_bits_of(word, 20, 12);
	} else {
		decode_other(word, insn);
	}
}

/* Contiguous accesses have an address unless their offset counts vectors. Gathers have none. */
void arm64_decode_sve(uint32_t word, struct insn *insn)
{
	uint32_t class = bits_of(word, 31, 29), form = bits_of(word, 15, 13);

	if (class < 4) {
		/* Counting into a general register, addvl, and taking out the last element. */
		if ((word & 0xff20e000) == 0x0420e000 || (word & 0xff20f000) == 0x04205000 ||
		    (word & 0xff2ee000) == 0x0520a000 || (word & 0xff30c000) == 0x25208000)
			insn->written = 1U << DATA(word);
		return;
	}

	bool stores = class == 7;
	bool contiguous = class == 5 || (stores && bits_of(word, 24, 22) != 6);

	set_access(insn, word, stores ? MEMORY_STORE : MEMORY_LOAD, 0);
	if (contiguous && form == 2) {
		/* A load that extends the sign has its element's size inverted. */
		uint32_t size = bits_of(word, 24, 23);

		insn->operand.index = THIRD(word) == ARM64_ZERO_OR_SP ? REGISTER_NONE : THIRD(word);
		insn->operand.shift = !stores && size > bits_of(word, 22, 21) ? 3 - size : size;
	} else {
		insn->opaque = !contiguous || form != (stores ? 7 : 5) || bits_of(word, 19, 16);
	}
}
