/* What a program's own loader prints for --list. */
#include "base/cleanup.h"
#include "capture/function/files.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *text = fuzz_text(data, size);
	auto_call(arena_free) struct arena arena = { 0 };
	auto_vec struct names paths = { 0 };

	files_parse_libraries(text, &arena, &paths);
	vec_for_each(path, &paths)
		if (strchr(*path, '\n') || !memmem(data, size, *path, strlen(*path)))
			abort();
	return 0;
}
