/* In place of isa/capstone_load.c and isa/listing_x86.c: Debian has no static Zydis. */
#include "isa/capstone.h"

const bool listing_x86_uses_capstone = true;

bool capstone_load(struct capstone_calls *calls)
{
	*calls = (struct capstone_calls){ cs_open, cs_option, cs_disasm, cs_free, cs_close };
	return true;
}

bool listing_x86(const struct lister *lister, const uint8_t *bytes, const struct insn *insn,
		 char text[LISTING_TEXT_SIZE])
{
	return capstone_write(lister->capstone, bytes, insn, text);
}
