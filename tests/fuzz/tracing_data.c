/* A byte with the size of a tracepoint's payload, the payload, and a recording's tracing data. */
#include "base/cleanup.h"
#include "fuzz.h"
#include "stream/format.h"
#include "stream/tracepoints.h"

static const char *name_function(void *context, uint64_t *address)
{
	*address &= ~UINT64_C(0xff);
	return *address ? "function" : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_call(recording_free) struct recording recording = { 0 };
	struct cursor c = cursor_over(data, size, 0);
	struct cursor payload = cursor_slice(&c, cursor_u8(&c));
	struct {
		uint32_t size;
		uint8_t bytes[UINT8_MAX];
	} raw = { (uint32_t)payload.size };

	if (!payload.data || !cursor_left(&c))
		return 0;
	memcpy(raw.bytes, payload.data, payload.size);

	struct perf_event_attr attr = { PERF_TYPE_TRACEPOINT, .config = cursor_u16(&payload) };
	struct record record = { .sample.raw = { &raw, sizeof(raw.size) + raw.size } };

	if (recording_add_event(&recording, &attr, "a:b") < 0 ||
	    recording_set_feature(&recording, FEATURE_TRACING_DATA, c.data + c.at, cursor_left(&c)))
		abort();

	struct trace_fields *fields =
		trace_fields_new(&recording, (struct kernel_namer){ name_function });

	/* For the second, whatever the first one broke is in use. */
	trace_fields_add(fields, &record);
	trace_fields_add(fields, &record);
	trace_fields_print(fields);
	fputs(trace_fields_text(fields, 1) ?: "", fuzz_sink());
	trace_fields_free(fields);
	return 0;
}
