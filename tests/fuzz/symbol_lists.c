/* The same text as a copy of kallsyms and as a JIT map. */
#include "fuzz.h"
#include "symbol/binary.h"

/* Each function must be found at its start, or lie under another that is. */
static void look_all_up(struct binary *binary)
{
	binary_function(binary, 0);
	for (size_t i = 0; i < binary->functions.len; i++) {
		struct range range = binary->functions.at[i];
		struct function *found = binary_function(binary, range.start);

		if (found ? !function_name(binary, found) : range.start < range.end)
			abort();
	}
}

static void look_kernel_up(struct binary *kernel)
{
	const struct kallsyms *list = &kernel->kernel.list;

	binary_function(kernel, 0);
	vec_for_each(symbol, &list->symbols) {
		struct function *found = binary_function(kernel, symbol->address + list->shift);

		if (found ? !function_name(kernel, found) : symbol->name && ~symbol->address)
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = fuzz_file(data, size);
	auto_symbols struct symbols *symbols =
		symbols_new(&(struct symbols_options){ .symfs = "/nonexistent", .kallsyms = path });
	struct binary *generated = symbols_jit(symbols, 1);

	generated->jit.fd = file_open_regular(path);
	look_all_up(generated);
	look_kernel_up(symbols_kernel(
		symbols, &(struct kernel_identity){ .anchor = "_text", .anchor_address = 0x1000 }));
	return 0;
}
