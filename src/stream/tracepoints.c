#include "stream/tracepoints.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "base/text.h"
#include "stream/format.h"
#include "stream/trace_printer.h"

#define ID_LINE "\nID: "
#define CRASH_LIMIT 8

struct trace_fields {
	const struct recording *recording;
	struct kernel_namer namer;
	struct map formats; /* by id; one that has ended the printer is removed */
	struct arena arena;
	int long_size;
	pid_t printer; /* or 0 */
	int socket;
	int crashes;
	struct printer_batch *batch;
	size_t count; /* of its jobs; the child could overwrite what the batch says */
};

static struct span take_file(struct cursor *c)
{
	struct cursor file = cursor_slice(c, cursor_u64(c));

	return (struct span){ file.data, file.size };
}

/* Out of memory, a format is merely missing. */
static void add_format(struct trace_fields *fields, const char *system, struct span text)
{
	const char *line =
		text.size ? memmem(text.bytes, text.size, ID_LINE, strlen(ID_LINE)) : NULL;

	if (!line)
		return;

	/* The recording keeps a NUL after each feature. */
	uint64_t id = strtoull(line + strlen(ID_LINE), NULL, 10);
	struct trace_format format = { system, text };
	void *kept = arena_copy(&fields->arena, &format, sizeof(format));
	struct map_entry *entry = kept ? map_put(&fields->formats, id) : NULL;

	if (entry)
		entry->pointer = kept;
}

/* The layout is that of trace-cmd.dat.v6(5). It is read up to any damage. */
static void find_formats(struct trace_fields *fields, struct span tracing_data)
{
	struct cursor c = cursor_over(tracing_data.bytes, tracing_data.size, 0);

	cursor_string(&c);  /* the magic and the version */
	cursor_take(&c, 1); /* the byte order */
	fields->long_size = cursor_u8(&c) == 4 ? 4 : 8;
	cursor_take(&c, sizeof(uint32_t)); /* the size of a page */
	for (int header = 0; header < 2; header++) {
		cursor_string(&c);
		take_file(&c);
	}
	for (uint32_t own = cursor_u32(&c); own > 0 && !c.failure; own--)
		take_file(&c);
	for (uint32_t systems = cursor_u32(&c); systems > 0 && !c.failure; systems--) {
		const char *system = cursor_string(&c);

		for (uint32_t count = cursor_u32(&c); count > 0 && !c.failure; count--)
			add_format(fields, system, take_file(&c));
	}
}

struct trace_fields *trace_fields_new(const struct recording *recording, struct kernel_namer namer)
{
	struct trace_fields *fields = calloc(1, sizeof(*fields));

	if (!fields)
		return NULL;
	fields->batch = mmap(NULL, sizeof(*fields->batch), PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (fields->batch == MAP_FAILED) {
		free(fields);
		return NULL;
	}
	fields->recording = recording;
	fields->namer = namer;
	find_formats(fields, recording_feature(recording, FEATURE_TRACING_DATA));
	return fields;
}

static bool start_printer(struct trace_fields *fields)
{
	int ends[2];

	if (fields->crashes >= CRASH_LIMIT ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return false;

	pid_t child = fork();

	close(ends[child == 0 ? 0 : 1]);
	if (child == 0)
		printer_serve(ends[1], fields->batch, &fields->formats, fields->long_size);
	if (child < 0) {
		close(ends[0]);
		fields->crashes++;
		return false;
	}
	fields->printer = child;
	fields->socket = ends[0];
	return true;
}

static void stop_printer(struct trace_fields *fields)
{
	if (!fields->printer)
		return;
	close(fields->socket);
	waitpid(fields->printer, NULL, 0);
	fields->printer = 0;
}

void trace_fields_free(struct trace_fields *fields)
{
	if (!fields)
		return;
	stop_printer(fields);
	munmap(fields->batch, sizeof(*fields->batch));
	map_free(&fields->formats);
	arena_free(&fields->arena);
	free(fields);
}

bool trace_fields_add(struct trace_fields *fields, const struct record *record)
{
	struct printer_job *job = &fields->batch->jobs[fields->count++];
	struct cursor c = cursor_over(record->sample.raw.bytes, record->sample.raw.size, 0);
	struct cursor payload = cursor_slice(&c, cursor_u32(&c));

	job->id = fields->recording->events.at[record->event].attr.config;
	job->size = payload.size < sizeof(job->bytes) ? (uint32_t)payload.size : 0;
	job->printed = false;
	if (job->size)
		memcpy(job->bytes, payload.data, job->size);
	/* libtraceevent trusts its strings to end. */
	job->bytes[job->size] = '\0';
	return fields->count == PRINTER_BATCH;
}

/* Has the printer go on with the batch, and answers its questions. False if it died. */
static bool converse(const struct trace_fields *fields)
{
	struct printer_message message = { PRINTER_BATCH_READY };

	while (printer_send(fields->socket, &message) &&
	       printer_receive(fields->socket, &message)) {
		if (message.kind != PRINTER_WHICH_FUNCTION)
			return true;
		text_copy(message.name, sizeof(message.name),
			  fields->namer.name(fields->namer.context, &message.address) ?: "");
	}
	return false;
}

void trace_fields_print(struct trace_fields *fields)
{
	struct printer_batch *batch = fields->batch;

	batch->count = fields->count;
	batch->next = 0;
	fields->count = 0;
	while (fields->formats.len && (fields->printer || start_printer(fields)) &&
	       !converse(fields)) {
		stop_printer(fields);
		map_remove(&fields->formats, batch->jobs[batch->next % PRINTER_BATCH].id);
		fields->crashes++;
	}
}

const char *trace_fields_text(struct trace_fields *fields, size_t index)
{
	struct printer_job *job = &fields->batch->jobs[index];

	return job->printed && memchr(job->bytes, '\0', sizeof(job->bytes)) ? job->bytes : NULL;
}
