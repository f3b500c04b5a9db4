#include "base/clock.h"
#include "base/error.h"
#include "base/figure.h"
#include "capture/recorder.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/profile/sampling.h"
#include "cli/progress.h"
#include "cli/run.h"
#include "host/machine.h"

struct arguments {
	struct target_spec target;
	struct sampling_options sampling;
	struct output_options summary;
	const char *path;
	uint64_t compression;
	bool quiet;
	bool ignored;
};

#define MAX_COMPRESSION 22

static int option_compression(void *field, const char *text, struct tacho_error *err)
{
	int status = option_positive(field, text ?: "1", err);

	if (status == 0 && *(uint64_t *)field > MAX_COMPRESSION)
		return error_set(err, ERANGE, "the level can be %d at most", MAX_COMPRESSION);
	return status;
}

#define AT(member) offsetof(struct arguments, member)

static const struct option_spec file_options[] = {
	{ "output", 'o', "FILE", option_text, AT(path),
	  "write the recording to FILE (perf.data); an earlier one becomes FILE.old" },
	{ "compression-level", 'z', "[=LEVEL]", option_compression, AT(compression),
	  "compress it with zstd, at a level from 1 (the default) to 22" },
	{ "format", 0, "FORMAT", option_format, AT(summary.format),
	  "of the summary on standard error: text (the default) or json" },
	{ "quiet", 'q', NULL, option_flag, AT(quiet), "print no summary" },
	/* perf's, for what tacho does anyway. */
	{ "no-buildid-cache", 'N', NULL, option_flag, AT(ignored) },
	{ "no-bpf-event", 0, NULL, option_flag, AT(ignored) },
	{ "period", 'P', NULL, option_flag, AT(ignored) },
	{ "timestamp", 'T', NULL, option_flag, AT(ignored) },
	{ NULL },
};

static const struct option_group groups[] = {
	{ "What to record", task_option_specs, AT(target) },
	{ "What to record", cpu_option_specs, AT(target) },
	{ "Samples", sampling_option_specs, AT(sampling) },
	{ "Samples", stack_option_specs, AT(sampling) },
	{ "Samples", detail_option_specs, AT(sampling) },
	{ "Output", file_options, 0 },
	{ NULL },
};

static int record_until_end(struct target *target, struct recorder *recorder, bool quiet,
			    struct tacho_error *err)
{
	struct progress progress = quiet ? (struct progress){ 0 } : progress_open();
	size_t count;
	struct pollfd *descriptors = capture_descriptors(recorder->capture, &count);
	int status = recorder_write(recorder, err);

	while (status == 0 && target_wait(target, descriptors, count, RECORDER_INTERVAL_NS)) {
		const struct writer_totals *totals = writer_totals(recorder->writer);

		status = recorder_write(recorder, err);
		if (progress_due(&progress))
			progress_show(&progress, "recording: %.0f s, %s samples, %s",
				      ns_to_seconds(target_outcome(target)->elapsed_ns),
				      figure_count((double)totals->samples).text,
				      figure_bytes((double)totals->bytes).text);
	}
	progress_clear(&progress);
	return status;
}

static int summarize(const struct arguments *arguments, const struct result *result,
		     struct tacho_error *err)
{
	auto_output struct output output = { 0 };

	if (arguments->quiet)
		return 0;

	int status = output_open(&output, &arguments->summary, true, err);

	return status < 0 ? status : output_write(&output, result, NULL, err);
}

static int record(const struct arguments *arguments, struct target *target,
		  struct recorder *recorder, struct tacho_error *err)
{
	auto_result struct result *result = result_new("record");
	int status = result ? record_until_end(target, recorder, arguments->quiet, err) :
			      error_no_memory(err);

	if (status == 0) {
		machine_describe(result);
		run_describe(target, result);
		status = recorder_finish(recorder, result, err);
	}
	if (status < 0) {
		recorder_abandon(recorder, err);
		return status;
	}
	return summarize(arguments, result, err);
}

static int run(void *parsed, char **words)
{
	struct arguments *arguments = parsed;
	auto_vec struct capture_requests requests = { 0 };
	auto_target struct target *target = NULL;
	auto_capture struct capture *capture = NULL;
	auto_call(recorder_close) struct recorder recorder = { 0 };
	struct tacho_error err;

	if (run_choose_target(&arguments->target, words, &err) < 0 ||
	    sampling_requests(&arguments->sampling, &requests, &err) < 0)
		return fail_usage(&err);
	if (target_open(&arguments->target, &target, &err) < 0)
		return fail(&err);

	int status = capture_open(target, requests.at, requests.len, &capture, &err);

	if (status == CAPTURE_BAD_REQUEST)
		return fail_usage(&err);
	if (status < 0)
		return fail(&err);
	capture_recording(capture)->compression = (uint32_t)arguments->compression;
	if (recorder_open(&recorder, capture, arguments->path ?: "perf.data", &err) < 0 ||
	    target_start(target, &err) < 0)
		return run_fail(target, &err);
	return record(arguments, target, &recorder, &err) < 0 ? run_give_up(target, &err) :
								run_finish(target);
}

const struct command record_command = {
	.name = "record",
	.summary = "which code runs? Samples it into a file for report",
	.usage = "[OPTIONS] -- COMMAND [ARGUMENTS]\n"
		 "[OPTIONS] -p PID [--duration SECONDS]\n"
		 "[OPTIONS] -a [--duration SECONDS]",
	.examples = "tacho record -g -- ./program\n"
		    "tacho record --off-cpu -- ./server\n"
		    "tacho record -e page-faults -c 1 -o faults.data -p 1234 --duration 5",
	.groups = groups,
	.arguments_size = sizeof(struct arguments),
	.runs_command = true,
	.run = run,
};
