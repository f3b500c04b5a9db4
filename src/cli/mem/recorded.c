/* The accesses of a recording, or a stored result. */
#include "base/error.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/mem/session.h"

static int analyse(struct playback *playback, struct memory_options options, struct result *result,
		   struct tacho_error *err)
{
	auto_symbols struct symbols *symbols = options.symbols = symbols_new(&playback->symbols);
	auto_memory struct memory *memory =
		symbols ? memory_new(reader_recording(playback->reader), &options) : NULL;

	if (!memory || !result)
		return error_no_memory(err);

	struct record_sink sink = memory_sink(memory);

	reader_pass_spe(playback->reader, &sink);

	int status = reader_run(playback->reader, &sink, err);

	if (status < 0)
		return status;
	reader_describe(playback->reader, result);
	status = memory_report(memory, result, err);
	if (status < 0 || memory_has_source(memory))
		return status;
	error_describe(err, ENODATA, "the samples of %s have no data addresses", playback->path);
	error_remedy(err, "record with 'tacho mem record', 'perf mem record' or 'perf c2c record'");
	return -ENODATA;
}

int mem_run_recorded(const char *command, struct mem_arguments *arguments)
{
	struct render_options options = { .rows = arguments->rows };
	auto_playback struct playback playback = { 0 };
	auto_result struct result *result = NULL;
	auto_output struct output output = { 0 };
	struct tacho_error err;

	if (playback_prepare(&playback, &arguments->playback, &err) < 0 ||
	    playback_check_output(&playback, arguments->output.path, &err) < 0)
		return fail_usage(&err);

	int stored = playback_read_result(&playback, &result, &err);

	if (stored)
		return stored < 0 ? fail(&err) :
				    input_show_result(result, &arguments->output, &options);
	result = result_new(command);
	if (playback_open(&playback, &err) < 0 ||
	    output_open(&output, &arguments->output, false, &err) < 0 ||
	    analyse(&playback, arguments->memory, result, &err) < 0 ||
	    output_write(&output, result, &options, &err) < 0)
		return fail(&err);
	return EXIT_SUCCESS;
}
