/* The text of instructions, by Capstone. */
#pragma once

#include <capstone/capstone.h>

#include "isa/listing.h"

/* NULL if Capstone is not installed. */
struct capstone *capstone_open(enum isa isa, enum syntax syntax);
void capstone_close(struct capstone *capstone);

/* False if @capstone is NULL, or does not take @bytes for one instruction as long as @insn. */
bool capstone_write(const struct capstone *capstone, const uint8_t *bytes, const struct insn *insn,
		    char text[LISTING_TEXT_SIZE]);

struct capstone_calls {
	__typeof__(cs_open) *open;
	__typeof__(cs_option) *option;
	__typeof__(cs_disasm) *disassemble;
	__typeof__(cs_free) *release;
	__typeof__(cs_close) *close;
};

/* Loads the library for good. The static executable has its own. */
bool capstone_load(struct capstone_calls *calls);
