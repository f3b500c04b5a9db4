/* A program: its symbols, PLT, unwind table, compressed sections and code. */
#include <elf.h>

#include "fuzz.h"
#include "isa/listing.h"
#include "symbol/symbol.h"

#define STEP 16
#define PLACES 1024

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_symbols struct symbols *symbols = symbols_new(&(struct symbols_options){ 0 });
	struct binary *binary = symbols_file(symbols, fuzz_file(data, size), NULL, 0);

	for (uint64_t place = 0; place < size && place / STEP < PLACES; place += STEP) {
		struct function *function = binary_function(binary, place);
		bool is_arm64 = binary_machine(binary, place) == EM_AARCH64;
		struct lister lister = { is_arm64 ? ISA_ARM64 : ISA_X86_64 };
		char text[LISTING_TEXT_SIZE];
		uint8_t code[STEP];
		size_t length = binary_read_code(binary, place, code, sizeof(code));

		if (function &&
		    (place - function->start >= function->size || !function_name(binary, function)))
			abort();
		if (length && lister_write(&lister, code, length, place, text) > length)
			abort();
		binary_source(binary, place);
	}
	return 0;
}
