#include "isa/capstone.h"

#include <stdio.h>
#include <stdlib.h>

struct capstone {
	struct capstone_calls calls;
	csh handle;
};

struct capstone *capstone_open(enum isa isa, enum syntax syntax)
{
	struct capstone *capstone = calloc(1, sizeof(*capstone));
	bool x86 = isa == ISA_X86_64;

	if (!capstone || !capstone_load(&capstone->calls) ||
	    capstone->calls.open(x86 ? CS_ARCH_X86 : CS_ARCH_ARM64,
				 x86 ? CS_MODE_64 : CS_MODE_LITTLE_ENDIAN,
				 &capstone->handle) != CS_ERR_OK) {
		free(capstone);
		return NULL;
	}
	if (x86 && syntax == SYNTAX_ATT)
		capstone->calls.option(capstone->handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	return capstone;
}

void capstone_close(struct capstone *capstone)
{
	capstone->calls.close(&capstone->handle);
	free(capstone);
}

bool capstone_write(const struct capstone *capstone, const uint8_t *bytes, const struct insn *insn,
		    char text[LISTING_TEXT_SIZE])
{
	cs_insn *decoded;

	if (!capstone || !capstone->calls.disassemble(capstone->handle, bytes, insn->length,
						      insn->address, 1, &decoded))
		return false;

	bool whole = decoded->size == insn->length;

	snprintf(text, LISTING_TEXT_SIZE, "%s%s%.90s", decoded->mnemonic,
		 decoded->op_str[0] ? " " : "", decoded->op_str);
	capstone->calls.release(decoded, 1);
	return whole;
}
