#include "stream/tracepoints.h"

#include <traceevent/event-parse.h>

#include "base/macros.h"
#include "stream/format.h"

struct trace_fields {
	const struct recording *recording;
	struct kernel_namer namer;
	struct tep_handle *formats;
	struct trace_seq text;
	/* libtraceevent trusts a payload to be aligned, and its strings to end. */
	uint64_t payload[UINT16_MAX / sizeof(uint64_t) + 2];
};

static struct span take_file(struct cursor *c)
{
	struct cursor file = cursor_slice(c, cursor_u64(c));

	return (struct span){ file.data, file.size };
}

/* The layout is that of trace-cmd.dat.v6(5). */
void tracepoint_formats_each(struct span tracing_data,
			     void (*visit)(void *context, const char *system, struct span format),
			     void *context)
{
	struct cursor c = cursor_over(tracing_data.bytes, tracing_data.size, 0);

	cursor_string(&c); /* the magic and the version */
	cursor_take(&c,
		    2 + sizeof(uint32_t)); /* the byte order, and the sizes of a long and a page */
	for (int header = 0; header < 2; header++) {
		cursor_string(&c);
		take_file(&c);
	}
	for (uint32_t own = cursor_u32(&c); own > 0 && !c.failure; own--)
		take_file(&c);
	for (uint32_t systems = cursor_u32(&c); systems > 0 && !c.failure; systems--) {
		const char *system = cursor_string(&c);

		for (uint32_t count = cursor_u32(&c); count > 0 && !c.failure; count--) {
			struct span format = take_file(&c);

			if (format.size)
				visit(context, system, format);
		}
	}
}

static void add_format(void *context, const char *system, struct span format)
{
	tep_parse_event(context, format.bytes, format.size, system);
}

static char *name_function(void *context, unsigned long long *address, char **module)
{
	const struct kernel_namer *namer = context;
	uint64_t start = *address;
	const char *name = namer->name(namer->context, &start);

	*address = start;
	*module = NULL;
	return (char *)name;
}

struct trace_fields *trace_fields_new(const struct recording *recording, struct kernel_namer namer)
{
	struct trace_fields *fields = calloc(1, sizeof(*fields));

	if (!fields || !(fields->formats = tep_alloc())) {
		free(fields);
		return NULL;
	}

	struct span data = recording_feature(recording, FEATURE_TRACING_DATA);
	struct cursor sizes = cursor_over(data.bytes, data.size, 0);

	cursor_string(&sizes);
	cursor_take(&sizes, 1);
	fields->recording = recording;
	fields->namer = namer;
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_long_size(fields->formats, cursor_u8(&sizes) == 4 ? 4 : 8);
	tep_set_function_resolver(fields->formats, name_function, &fields->namer);
	trace_seq_init(&fields->text);
	tracepoint_formats_each(data, add_format, fields->formats);
	return fields;
}

void trace_fields_free(struct trace_fields *fields)
{
	if (!fields)
		return;
	trace_seq_destroy(&fields->text);
	tep_reset_function_resolver(fields->formats);
	tep_free(fields->formats);
	free(fields);
}

/* A dynamic field holds the offset and the length of its contents. */
static bool fields_fit(const struct tep_format_field *field, struct cursor payload)
{
	for (; field; field = field->next) {
		struct cursor c = payload;

		cursor_take(&c, (uint32_t)field->offset);

		struct cursor value = cursor_slice(&c, (uint32_t)field->size);
		size_t end = field->flags & TEP_FIELD_IS_RELATIVE ? c.at : 0;

		if (field->flags & TEP_FIELD_IS_DYNAMIC)
			end += (size_t)cursor_u16(&value) + cursor_u16(&value);
		if (c.failure || end > payload.size)
			return false;
	}
	return true;
}

const char *trace_fields_text(struct trace_fields *fields, const struct record *record)
{
	const struct perf_event_attr *attr = &fields->recording->events.at[record->event].attr;
	struct tep_event *format = tep_find_event(fields->formats, (int)attr->config);
	struct cursor c = cursor_over(record->sample.raw.bytes, record->sample.raw.size, 0);
	struct cursor payload = cursor_slice(&c, cursor_u32(&c));
	struct tep_record copy = { .data = fields->payload, .size = (int)payload.size };

	if (!format || !payload.size || !fields_fit(format->format.common_fields, payload) ||
	    !fields_fit(format->format.fields, payload))
		return NULL;
	memcpy(fields->payload, payload.data, payload.size);
	((char *)fields->payload)[payload.size] = '\0';
	if (tep_data_type(fields->formats, &copy) != format->id)
		return NULL;
	trace_seq_reset(&fields->text);
	tep_print_event(fields->formats, &fields->text, &copy, "%s", TEP_PRINT_INFO);
	trace_seq_terminate(&fields->text);
	return fields->text.state == TRACE_SEQ__GOOD ? fields->text.buffer : NULL;
}
