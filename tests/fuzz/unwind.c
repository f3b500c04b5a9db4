/* Any registers and stack, against this program's own unwind rules. */
#include "resolve/unwind.h"

#include "capture/sampling/registers.h"
#include "fuzz.h"
#include "resolve/modules.h"
#include "stream/encode.h"

#define CODE_SIZE (1 << 20)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct recording recording = { .architecture = REGISTERS_ARCHITECTURE };
	static struct unwinder unwinder = { &recording };
	static struct module module;
	static struct maps maps;
	static struct call_stack stack;
	auto_call(encoder_free) struct encoder copy = { 0 };
	size_t registers = (1 + (size_t)__builtin_popcountll(REGISTERS_GENERAL)) * sizeof(uint64_t);

	if (!module.binary) {
		struct perf_event_attr attr = { .sample_regs_user = REGISTERS_GENERAL };

		module.binary = symbols_file(symbols_new(&(struct symbols_options){ 0 }),
					     "/proc/self/exe", NULL, 0);
		maps_insert(&maps, &(struct mapping){ 0, CODE_SIZE, .module = &module });
		recording_add_event(&recording, &attr, "");
	}
	if (size < registers)
		return 0;
	encode_stack(&copy, data + registers, size - registers);
	unwind_sample(&unwinder,
		      &(struct record){ .sample.user_registers = { data, registers },
					.sample.user_stack = { copy.bytes.at, copy.bytes.len } },
		      &maps, &stack);
	if (stack.depth > UNWIND_MAX_DEPTH || stack.end >= UNWIND_ENDS)
		abort();
	return 0;
}
