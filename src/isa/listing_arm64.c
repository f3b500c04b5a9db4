/* The text of arm64 instructions, by Capstone. Linking it would add 2 ms to every start. */
#include <capstone/capstone.h>
#include <dlfcn.h>

#include "base/cleanup.h"
#include "base/cursor.h"
#include "isa/listing.h"

#define QUOTED(number) #number
#define LIBRARY_NAME(major) "libcapstone.so." QUOTED(major)

#define ATOMIC_MASK 0x3f200c00
#define ATOMIC 0x38200000
#define COMPARE_AND_SWAP_MASK 0x3fa07c00
#define COMPARE_AND_SWAP 0x08a07c00

struct capstone {
	void *library;
	csh handle;
	__typeof__(cs_disasm) *disassemble;
	__typeof__(cs_free) *release;
	__typeof__(cs_close) *close;
};

struct capstone *capstone_open(void)
{
	struct capstone *capstone = calloc(1, sizeof(*capstone));
	void *library =
		capstone ? dlopen(LIBRARY_NAME(CS_API_MAJOR), RTLD_LAZY | RTLD_NODELETE) : NULL;

	if (!library) {
		free(capstone);
		return NULL;
	}

	__typeof__(cs_open) *start = dlsym(library, "cs_open");

	capstone->library = library;
	capstone->disassemble = dlsym(library, "cs_disasm");
	capstone->release = dlsym(library, "cs_free");
	capstone->close = dlsym(library, "cs_close");
	if (start && capstone->disassemble && capstone->release && capstone->close &&
	    start(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &capstone->handle) == CS_ERR_OK)
		return capstone;
	capstone_close(capstone);
	return NULL;
}

void capstone_close(struct capstone *capstone)
{
	if (capstone->handle)
		capstone->close(&capstone->handle);
	dlclose(capstone->library);
	free(capstone);
}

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

size_t listing_arm64(struct capstone *capstone, const uint8_t *bytes, uint64_t address,
		     char text[LISTING_TEXT_SIZE])
{
	struct cursor word = cursor_over(bytes, sizeof(uint32_t), 0);
	cs_insn *decoded;

	if (write_atomic(cursor_u32(&word), text))
		return word.size;
	if (!capstone ||
	    !capstone->disassemble(capstone->handle, bytes, word.size, address, 1, &decoded))
		return 0;
	snprintf(text, LISTING_TEXT_SIZE, "%s%s%.90s", decoded->mnemonic,
		 decoded->op_str[0] ? " " : "", decoded->op_str);
	capstone->release(decoded, 1);
	return word.size;
}
