/* The text of arm64 instructions. */
#include <stdio.h>

#include "base/cursor.h"
#include "isa/capstone.h"

#define ATOMIC_MASK 0x3f200c00
#define ATOMIC 0x38200000
#define COMPARE_AND_SWAP_MASK 0x3fa07c00
#define COMPARE_AND_SWAP 0x08a07c00

struct register_name {
	char text[8];
};

static struct register_name name_register(char width, uint32_t number, const char *last)
{
	struct register_name name;

	if ((number & 31) == 31)
		snprintf(name.text, sizeof(name.text), "%s", last);
	else
		snprintf(name.text, sizeof(name.text), "%c%u", width, number & 31);
	return name;
}

/* The atomics of Armv8.1, where contended time is spent, and which Capstone 4 does not know. */
static bool write_atomic(uint32_t word, char text[LISTING_TEXT_SIZE])
{
	static const char *const operations[] = { "ldadd",  "ldclr",  "ldeor",	"ldset", "ldsmax",
						  "ldsmin", "ldumax", "ldumin", "swp" };
	static const char *const sizes[] = { "b", "h", "", "" };
	bool compares = (word & COMPARE_AND_SWAP_MASK) == COMPARE_AND_SWAP;
	uint32_t operation = word >> 12 & 15;

	if (!compares && ((word & ATOMIC_MASK) != ATOMIC || operation > 8))
		return false;

	bool acquires = word >> (compares ? 22 : 23) & 1;
	bool releases = word >> (compares ? 15 : 22) & 1;
	char width = word >> 30 == 3 ? 'x' : 'w';
	const char *zero = width == 'x' ? "xzr" : "wzr";

	snprintf(text, LISTING_TEXT_SIZE, "%s%s%s%s %s, %s, [%s]",
		 compares ? "cas" : operations[operation], acquires ? "a" : "", releases ? "l" : "",
		 sizes[word >> 30], name_register(width, word >> 16, zero).text,
		 name_register(width, word, zero).text, name_register('x', word >> 5, "sp").text);
	return true;
}

void listing_arm64(const struct lister *lister, const uint8_t *bytes, const struct insn *insn,
		   char text[LISTING_TEXT_SIZE])
{
	struct cursor c = cursor_over(bytes, insn->length, 0);
	uint32_t word = cursor_u32(&c);

	if (!write_atomic(word, text) && !capstone_write(lister->capstone, bytes, insn, text))
		snprintf(text, LISTING_TEXT_SIZE, ".inst 0x%08x", word);
}
