#include "isa/listing.h"

#include <stdio.h>

#include "base/cursor.h"

#define ARM64_LENGTH 4

int lister_open(struct lister *lister)
{
	if (lister->isa != ISA_ARM64)
		return 0;
	lister->capstone = capstone_open();
	return lister->capstone ? 0 : -ELIBACC;
}

void lister_close(struct lister *lister)
{
	if (lister->capstone)
		capstone_close(lister->capstone);
	lister->capstone = NULL;
}

size_t lister_write(const struct lister *lister, const uint8_t *bytes, size_t size,
		    uint64_t address, char text[LISTING_TEXT_SIZE])
{
	if (lister->isa == ISA_ARM64 && size >= ARM64_LENGTH) {
		struct cursor word = cursor_over(bytes, size, 0);

		if (!listing_arm64(lister->capstone, bytes, address, text))
			snprintf(text, LISTING_TEXT_SIZE, ".inst 0x%08x", cursor_u32(&word));
		return ARM64_LENGTH;
	}

	size_t length = lister->isa == ISA_X86_64 ?
				listing_x86(lister->syntax, bytes, size, address, text) :
				0;

	if (!length)
		snprintf(text, LISTING_TEXT_SIZE, ".byte 0x%02x", bytes[0]);
	return length ?: 1;
}
