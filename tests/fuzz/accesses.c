/* perf.data, from its bytes to the reports of "tacho mem". */
#include "analysis/memory/memory.h"
#include "fuzz.h"
#include "render/render.h"
#include "stream/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const commands[] = { "mem sharing", "mem misses", "mem numa" };
	auto_release(reader_free) struct reader *reader = NULL;
	auto_result struct result *result = result_new("mem");
	/* The paths in the input must lead to no file of this machine. */
	auto_symbols struct symbols *symbols =
		symbols_new(&(struct symbols_options){ "/dev/null", "/dev/null" });
	struct memory_options options = { MEMORY_ALL, .symbols = symbols, .miss_keys = ~0U };
	struct tacho_error err;

	if (reader_open(fuzz_file(data, size), &reader, &err) < 0)
		return 0;

	auto_memory struct memory *memory = memory_new(reader_recording(reader), &options);
	struct record_sink sink = memory_sink(memory);

	reader_pass_spe(reader, &sink);
	if (reader_run(reader, &sink, &err) < 0)
		return 0;
	if (memory_report(memory, result, &err) < 0)
		abort();
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		row_set_text(result_top(result), "command", commands[i]);
		if (format_text.render(result, &(struct render_options){ 0 }, fuzz_sink(), &err) <
		    0)
			abort();
	}
	return 0;
}
