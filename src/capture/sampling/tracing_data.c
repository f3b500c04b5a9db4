#include "capture/sampling/tracing_data.h"

#include "base/cleanup.h"
#include "base/text.h"
#include "host/tracepoint.h"
#include "stream/format.h"

static void encode_name(struct encoder *out, const char *name, size_t length)
{
	encode_bytes(out, name, length);
	encode_zeroes(out, 1);
}

static void encode_file(struct encoder *out, const char *tracepoint, const char *file)
{
	auto_free char *text = NULL;
	size_t size = (size_t)max_of(tracepoints_read(tracepoint, file, &text), 0L);

	encode_u64(out, size);
	encode_bytes(out, text, size);
}

static bool is_recorded(const struct recording *recording, const struct tracepoint *tracepoint)
{
	vec_for_each(event, &recording->events)
		if (event->attr.type == PERF_TYPE_TRACEPOINT &&
		    event->attr.config == tracepoint->id)
			return true;
	return false;
}

/* As trace-cmd.dat(5) lays it out, in version 0.5. A system may be listed more than once. */
static void encode_all(struct encoder *out, const struct tracepoints *recorded)
{
	static const char magic[] = "\027\010\104tracing0.5";
	static const char *const headers[] = { "header_page", "header_event" };

	encode_bytes(out, magic, sizeof(magic));
	encode_bytes(out, (uint8_t[]){ 0 /* little-endian */, sizeof(long) }, 2);
	encode_u32(out, (uint32_t)getpagesize());
	for (size_t i = 0; i < ARRAY_SIZE(headers); i++) {
		encode_name(out, headers[i], strlen(headers[i]));
		encode_file(out, ":", headers[i]);
	}
	encode_u32(out, 0); /* ftrace's own events */
	encode_u32(out, (uint32_t)recorded->len);
	vec_for_each(tracepoint, recorded) {
		encode_name(out, tracepoint->name, strcspn(tracepoint->name, ":"));
		encode_u32(out, 1);
		encode_file(out, tracepoint->name, "format");
	}
	encode_u32(out, 0); /* the kernel's symbols */
	encode_u32(out, 0); /* its format strings */
}

int tracing_data_describe(struct recording *recording)
{
	auto_call(arena_free) struct arena names = { 0 };
	auto_call(encoder_free) struct encoder out = { 0 };
	auto_vec struct tracepoints tracepoints = { 0 };
	bool any = false;
	size_t kept = 0;

	vec_for_each(event, &recording->events)
		any |= event->attr.type == PERF_TYPE_TRACEPOINT;
	if (!any)
		return 0;
	if (tracepoints_find("*", "*", &names, &tracepoints, NULL) == -ENOMEM)
		return -ENOMEM;
	vec_for_each(tracepoint, &tracepoints)
		if (is_recorded(recording, tracepoint))
			tracepoints.at[kept++] = *tracepoint;
	tracepoints.len = kept;
	encode_all(&out, &tracepoints);
	return out.failed ? -ENOMEM :
			    recording_set_feature(recording, FEATURE_TRACING_DATA, out.bytes.at,
						  out.bytes.len);
}
