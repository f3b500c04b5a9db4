/* Where a report goes, and in which format: --format and -o. */
#pragma once

#include "cli/options.h"
#include "render/render.h"

struct output_options {
	const struct format *format; /* NULL for text */
	const char *path;
};

extern const struct option_spec output_option_specs[];

/* Sets a "const struct format *", for a command whose -o means something else. */
int option_format(void *field, const char *text, struct tacho_error *err);

/* Whether the result is kept whole, so that it must hold all that the page can show. */
static inline bool output_keeps_all(const struct output_options *options)
{
	return options->format == &format_json || options->format == &format_html;
}

struct output {
	FILE *stream;
	const struct format *format;
	const char *path;
	bool created; /* by output_open(), so an unused file is removed again */
	bool begun;
};

/*
 * Call it before the workload starts, so that a bad path costs nothing. Without -o the report goes
 * to standard error if @runs_command, and otherwise to standard output. An existing file keeps its
 * contents until the first write.
 */
int output_open(struct output *output, const struct output_options *options, bool runs_command,
		struct tacho_error *err);

/* Whether writing @path would replace the file @other. Either may be NULL. */
bool output_replaces(const char *path, const char *other);

/* Empties the file, for a command that writes to the stream itself. Only the first call counts. */
int output_begin(struct output *output, struct tacho_error *err);

/* Renders and flushes @result. @options may be NULL. It may be called again, to append. */
int output_write(struct output *output, const struct result *result,
		 const struct render_options *options, struct tacho_error *err);

void output_close(struct output *output);
#define auto_output auto_call(output_close)
