/* SPE packets. */
#include "fuzz.h"
#include "stream/spe/packets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor c = cursor_over(data, size, 0);
	struct spe_operation operation;
	uint64_t damaged = 0;

	while (spe_next_operation(&c, &operation, &damaged))
		if (!(operation.fields & SPE_PC) || c.failure)
			abort();
	if (cursor_left(&c) || damaged > size)
		abort();
	return 0;
}
