/* The files that follow a recording. */
#include "symbol/pack/pack.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_call(pack_free) struct pack pack = { 0 };

	pack_adopt(&pack, file_open_regular(fuzz_file(data, size)));
	for (size_t i = 0; i < pack.names.items.len; i++) {
		auto_close int fd = pack_open(&pack, pack.names.items.at[i].bytes);

		if (fd >= 0 && (uint64_t)lseek(fd, 0, SEEK_END) != pack.members.at[i].size)
			abort();
	}
	return 0;
}
