#include "base/cursor.h"
#include "isa/decoders.h"

/* The destination and the first source. */
#define ARM64_REGISTER_BITS 10

bool insn_decode(enum isa isa, const uint8_t *bytes, size_t size, uint64_t address,
		 struct insn *insn)
{
	*insn = (struct insn){
		.address = address,
		.operand = { .base = REGISTER_NONE, .index = REGISTER_NONE },
		.result = REGISTER_NONE,
	};
	if (isa == ISA_X86_64)
		return x86_decode(bytes, size, insn);

	struct cursor c = cursor_over(bytes, size, 0);
	uint32_t word = cursor_u32(&c);

	if (c.failure)
		return false;
	insn->length = sizeof(word);
	insn->operation = word >> ARM64_REGISTER_BITS;
	arm64_decode(word, insn);
	return true;
}

static bool read_register(const struct registers *registers, uint8_t number, uint64_t *value)
{
	*value = number < ISA_REGISTERS ? registers->value[number] : 0;
	return number >= ISA_REGISTERS || (registers->known >> number & 1);
}

bool operand_address(const struct operand *operand, const struct registers *registers,
		     uint64_t bias, uint64_t *address)
{
	uint64_t base, index;

	if (!read_register(registers, operand->base, &base) ||
	    !read_register(registers, operand->index, &index))
		return false;
	if (operand->base == REGISTER_PC)
		base = bias;
	if (operand->index_width == INDEX_UNSIGNED_32)
		index = (uint32_t)index;
	else if (operand->index_width == INDEX_SIGNED_32)
		index = (uint64_t)(int64_t)(int32_t)index;
	*address = base + (index << operand->shift) + (uint64_t)operand->displacement;
	return true;
}
