#include "isa/listing.h"

#include <errno.h>
#include <stdio.h>

#include "isa/capstone.h"

int lister_open(struct lister *lister)
{
	if (lister->isa == ISA_X86_64 && !listing_x86_uses_capstone)
		return 0;
	lister->capstone = capstone_open(lister->isa, lister->syntax);
	return lister->capstone ? 0 : -ELIBACC;
}

void lister_close(struct lister *lister)
{
	if (lister->capstone)
		capstone_close(lister->capstone);
	lister->capstone = NULL;
}

/* The longest instruction, of 15 bytes, fits. */
static void write_bytes(const uint8_t *bytes, size_t count, char text[LISTING_TEXT_SIZE])
{
	for (size_t i = 0, used = 0; i < count; i++)
		used += (size_t)snprintf(text + used, LISTING_TEXT_SIZE - used, "%s0x%02x",
					 i ? "," : ".byte ", bytes[i]);
}

size_t lister_write(const struct lister *lister, const uint8_t *bytes, size_t size,
		    uint64_t address, char text[LISTING_TEXT_SIZE])
{
	struct insn insn;

	if (!insn_decode(lister->isa, bytes, size, address, &insn)) {
		write_bytes(bytes, 1, text);
		return 1;
	}
	if (lister->isa == ISA_ARM64)
		listing_arm64(lister, bytes, &insn, text);
	else if (!listing_x86(lister, bytes, &insn, text))
		write_bytes(bytes, insn.length, text);
	return insn.length;
}
