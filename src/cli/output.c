#include "cli/output.h"

#include <sys/stat.h>

#include "base/destination.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

int option_format(void *field, const char *text, struct tacho_error *err)
{
	const struct format *format = format_find(text, err);

	*(const struct format **)field = format;
	return format ? 0 : -EINVAL;
}

const struct option_spec output_option_specs[] = {
	{ "format", 0, "FORMAT", option_format, offsetof(struct output_options, format),
	  "text (the default), json, csv or html" },
	{ "output", 'o', "FILE", option_text, offsetof(struct output_options, path),
	  "write the report to FILE; - is standard output" },
	{ NULL },
};

/* The stream that @fd duplicates, if any: -o /dev/stdout must not wipe a redirected output. */
static FILE *standard_stream_of(int fd)
{
	FILE *const streams[] = { stdout, stderr };
	struct stat file, other;

	for (size_t i = 0; i < ARRAY_SIZE(streams); i++)
		if (fileno(streams[i]) != fd && fstat(fd, &file) == 0 &&
		    fstat(fileno(streams[i]), &other) == 0 && file.st_dev == other.st_dev &&
		    file.st_ino == other.st_ino)
			return streams[i];
	return NULL;
}

int output_open(struct output *output, const struct output_options *options, bool runs_command,
		struct tacho_error *err)
{
	*output = (struct output){ .format = options->format ? options->format : &format_text };
	if (!options->path || text_equal(options->path, "-")) {
		output->stream = runs_command && !options->path ? stderr : stdout;
		if (output->format != &format_html || !isatty(fileno(output->stream)))
			return 0;
		error_describe(err, EINVAL, "a terminal cannot show a page of HTML");
		error_remedy(err, "send it to a file, and open that in a browser");
		return -EINVAL;
	}

	auto_close int fd = file_open_output(options->path, 0666, &output->created, err);

	if (fd < 0)
		return fd;
	output->stream = standard_stream_of(fd);
	if (output->stream)
		return 0;
	output->stream = fdopen(fd, "w");
	if (!output->stream)
		return error_errno(err, "cannot write %s", options->path);
	take_fd(&fd);
	output->path = options->path;
	return 0;
}

bool output_replaces(const char *path, const char *other)
{
	struct stat a, b;

	return path && other && stat(path, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) &&
	       a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

int output_begin(struct output *output, struct tacho_error *err)
{
	/* EINVAL: it is a pipe or a device. */
	if (output->path && !output->begun && ftruncate(fileno(output->stream), 0) < 0 &&
	    errno != EINVAL)
		return error_errno(err, "cannot write %s", output->path);
	output->begun = true;
	return 0;
}

int output_write(struct output *output, const struct result *result,
		 const struct render_options *options, struct tacho_error *err)
{
	static const struct render_options defaults;
	const char *name = output->path ? output->path : "the report";

	if (result_status(result) < 0)
		return error_no_memory(err);
	if (output_begin(output, err) < 0)
		return -EIO;
	/* A write for each line would wake the reader each time. */
	if (output->stream == stderr)
		setvbuf(stderr, NULL, _IOFBF, 0);

	int status =
		output->format->render(result, options ? options : &defaults, output->stream, err);

	if ((fflush(output->stream) != 0 || ferror(output->stream)) && status == 0)
		status = error_errno(err, "cannot write %s", name);
	if (output->stream == stderr)
		setvbuf(stderr, NULL, _IOLBF, 0);
	return status;
}

void output_close(struct output *output)
{
	if (!output->path)
		return;
	fclose(output->stream);
	if (output->created && !output->begun)
		destination_remove(output->path);
	*output = (struct output){ 0 };
}
