/* A program's variables, and the fields that their DWARF types give them. */
#include "fuzz.h"
#include "symbol/types/data.h"

/* Where the seed's data is linked. */
#define START 0x10000
#define SIZE 512

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_symbols struct symbols *symbols = symbols_new(&(struct symbols_options){ 0 });
	struct binary *binary = symbols_file(symbols, fuzz_file(data, size), NULL, 0);
	auto_call(data_names_free) struct data_names names = { 0 };

	for (uint64_t address = START; address < START + SIZE; address += 4) {
		struct data_object object;
		struct data_field field;

		if (data_find_global(&names, binary, address, 0, &object) &&
		    data_find_field(&names, &object, object.offset, &field))
			fprintf(fuzz_sink(), "%s %s %s", object.name, field.name, field.file ?: "");
	}
	return 0;
}
