#include <sys/sendfile.h>

#include "analysis/explore/ranking.h"
#include "base/destination.h"
#include "base/error.h"
#include "base/file.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/profile/browse.h"
#include "stream/format.h"

struct arguments {
	struct playback_options playback;
	struct output_options summary;
	const char *path;
	bool no_source;
};

#define AT(member) offsetof(struct arguments, member)

static const struct option_spec file_options[] = {
	{ "output", 'o', "FILE", option_text, AT(path),
	  "write to FILE (the input's name and .packed), which may be the input" },
	{ "no-source", 0, NULL, option_flag, AT(no_source), "leave the source files out" },
	{ "format", 0, "FORMAT", option_format, AT(summary.format),
	  "of the summary: text (the default), or json, csv or html, which list every file" },
	{ NULL },
};

static const struct option_group groups[] = {
	{ "Input", input_option_specs, AT(playback) },
	{ "Input", symbol_option_specs, AT(playback) },
	{ "Output", file_options, 0 },
	{ NULL },
};

/* Readers take all that follows the records of a stream, or of an unfinished file, for more. */
static int open_finished(const char *path, off_t *size, struct tacho_error *err)
{
	auto_close int fd = file_open_regular(path);
	struct file_header header;

	*size = lseek(fd, 0, SEEK_END);
	if (pread(fd, &header, sizeof(header), 0) == sizeof(header) &&
	    header.size == sizeof(header) && header.data.size &&
	    header.data.offset <= (uint64_t)*size &&
	    header.data.size <= (uint64_t)*size - header.data.offset)
		return take_fd(&fd);
	error_describe(err, EINVAL, "cannot pack %s: it is a stream, or was not finished", path);
	error_remedy(err, "record into a file, or copy its binaries and use --symfs");
	return -EINVAL;
}

/* The store then knows each file that a report will ask for. */
static int look_everything_up(const struct hotspots *hotspots, bool with_source,
			      struct result *result)
{
	vec_for_each(location, &hotspots->locations) {
		const struct module *module = location->procedure->module;

		for (const struct source_frame *frame =
			     module ? source_own_frame(
					      binary_source(module->binary, location->place)) :
				      NULL;
		     frame && with_source; frame = frame->caller)
			symbols_line_text(hotspots->symbols, frame->file, frame->line);
	}
	vec_for_each(event, &hotspots->events)
		if (ranking_add_notes(hotspots, *event, result) < 0)
			return -ENOMEM;
	return 0;
}

static int write_packed(int out, int in, off_t size, struct symbols *symbols, struct result *result)
{
	size = (off_t)symbols_pack_offset(symbols) ?: size;
	for (off_t copied = 0; copied < size;) {
		ssize_t sent = sendfile(out, in, &copied, (size_t)(size - copied));

		if (sent <= 0)
			return sent < 0 ? -errno : -EIO;
	}

	int status = symbols_write_pack(symbols, out, result_table(result, "files"));

	row_set_count(row_child(result_top(result), "pack"), "bytes",
		      (uint64_t)lseek(out, 0, SEEK_CUR));
	return status;
}

/* The file appears whole or not at all, and like a recording is its owner's alone. */
static int save(const char *path, int in, off_t size, struct symbols *symbols,
		struct result *result, struct tacho_error *err)
{
	auto_draft struct draft draft = { 0 };
	int status = draft_open(&draft, path, 0600, err);

	if (status < 0)
		return status;
	row_set_text(row_child(result_top(result), "pack"), "path", path);
	status = write_packed(draft.fd, in, size, symbols, result);
	return status < 0 ? error_system(err, -status, "cannot write %s", path) :
			    draft_commit(&draft, err);
}

static int pack(const struct arguments *arguments, struct playback *playback, struct result *result,
		struct tacho_error *err)
{
	auto_call(hotspots_free) struct hotspots hotspots = { 0 };
	off_t size = 0;
	auto_close int in =
		playback_open(playback, err) ?: open_finished(playback->path, &size, err);
	int status = in < 0 ? in : browse_collect(playback, &hotspots, result, err);

	if (status < 0)
		return status;
	if (look_everything_up(&hotspots, !arguments->no_source, result) < 0)
		return error_no_memory(err);
	return save(arguments->path ?: result_printf(result, "%s.packed", playback->path), in, size,
		    hotspots.symbols, result, err);
}

static int run(void *parsed, char **words)
{
	struct arguments *arguments = parsed;
	auto_playback struct playback playback = { 0 };
	auto_result struct result *result = result_new("pack");
	auto_output struct output output = { 0 };
	struct tacho_error err;

	if (*words)
		return playback_refuse_word(*words);
	if (playback_prepare(&playback, &arguments->playback, &err) < 0)
		return fail_usage(&err);
	if (output_open(&output, &arguments->summary, false, &err) < 0 ||
	    pack(arguments, &playback, result, &err) < 0 ||
	    output_write(&output, result, NULL, &err) < 0)
		return fail(&err);
	return EXIT_SUCCESS;
}

const struct command pack_command = {
	.name = "pack",
	.summary = "how do I read a recording elsewhere? Adds its symbols to it",
	.usage = "[-i FILE] [-o FILE] [OPTIONS]",
	.examples = "tacho pack\n"
		    "tacho pack -i server.data -o server.data --no-source",
	.groups = groups,
	.arguments_size = sizeof(struct arguments),
	.run = run,
};
