/* The text of /proc/PID/maps, whose paths a process chooses. */
#include "base/cleanup.h"
#include "capture/sampling/existing.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *text = fuzz_text(data, size);
	auto_call(encoder_free) struct encoder out = { 0 };
	struct record record = { .kind = RECORD_MAP };
	struct map_origin origin;

	for (char *rest = text; existing_next_map(&rest, true, &record, &origin);) {
		out.bytes.len = 0;
		encode_map(&out, &(struct perf_event_attr){ 0 }, &record, &origin);
		if (out.bytes.len > UINT16_MAX || out.bytes.len % sizeof(uint64_t))
			abort();
	}
	return 0;
}
