/* perf.data, from its bytes to a report. */
#include "analysis/profile/profile.h"
#include "fuzz.h"
#include "render/render.h"
#include "stream/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_release(reader_free) struct reader *reader = NULL;
	auto_result struct result *result = result_new("report");
	struct tacho_error err;
	struct profile_options options = {
		.tree = PROFILE_TREE_OF_LINES,
		.with_callers = true,
		.with_inlined = true,
		.with_branches = true,
		/* The paths in the input must lead to no file of this machine. */
		.symbols = { .symfs = "/dev/null", .kallsyms = "/dev/null" },
	};

	if (reader_open(fuzz_file(data, size), &reader, &err) < 0)
		return 0;
	profile_keys_parse(&options.keys, "comm,tid,cpu,dso,symbol,wait", &err);

	auto_profile struct profile *profile = profile_new(reader_recording(reader), &options);

	if (reader_play(reader, profile_sink(profile), result, &err) < 0)
		return 0;
	if (profile_add_rows(profile, result, &err) < 0 ||
	    profile_add_branches(profile, result, &err) < 0)
		abort();
	profile_add_events(profile, result);
	if (format_text.render(result, &(struct render_options){ 0 }, fuzz_sink(), &err) < 0 ||
	    format_folded.render(result, &(struct render_options){ 0 }, fuzz_sink(), &err) < 0)
		abort();
	return 0;
}
