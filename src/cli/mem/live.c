/* Following the accesses of a running target, into a report or a recording. */
#include "base/error.h"
#include "capture/precise.h"
#include "capture/recorder.h"
#include "cli/command.h"
#include "cli/mem/session.h"
#include "cli/progress.h"
#include "cli/run.h"
#include "host/machine.h"

/* An interrupt costs several microseconds in a virtual machine, and PEBS takes none. */
#define DECODED_FREQUENCY 999
#define PRECISE_FREQUENCY 4000
#define SPE_PERIOD 65536

struct session {
	const struct mem_arguments *arguments;
	struct target *target;
	struct precise_plan plan;
	struct tacho_error no_hardware; /* why it is not used; an empty message if it is */
	struct capture *capture;
	struct symbols *symbols;
	struct memory *memory;
	struct recorder recorder;
};

static int option_source(void *field, const char *text, struct tacho_error *err)
{
	if (!text_equal(text, "precise") && !text_equal(text, "decoded"))
		return error_set(err, EINVAL, "'%s' is neither precise nor decoded", text);
	*(enum mem_source *)field = text[0] == 'p' ? MEM_SOURCE_PRECISE : MEM_SOURCE_DECODED;
	return 0;
}

#define AT(member) offsetof(struct mem_arguments, member)

const struct option_spec mem_source_option_specs[] = {
	{ "source", 0, "SOURCE", option_source, AT(source),
	  "precise (SPE, PEBS or IBS), or decoded from samples of CPU time; the default is the "
	  "first that works" },
	{ "freq", 'F', "HZ", option_positive, AT(frequency),
	  "samples a second: 999 if decoded, 4000 for PEBS and IBS" },
	{ "count", 'c', "N", option_positive, AT(period),
	  "take a sample every N events; for SPE, operations (65536)" },
	{ NULL },
};

static void close_session(struct session *session)
{
	recorder_close(&session->recorder);
	if (session->memory)
		memory_free(session->memory);
	symbols_free(session->symbols);
	if (session->capture)
		capture_free(session->capture);
	if (session->target)
		target_free(session->target);
}

static int open_precise(struct session *session, struct tacho_error *err)
{
	const struct mem_arguments *arguments = session->arguments;
	uint64_t latency = arguments->memory.latency;
	struct precise_options options = { arguments->frequency ?: PRECISE_FREQUENCY,
					   arguments->period, SPE_PERIOD,
					   latency < PRECISE_LEAST_LATENCY ? latency : 0 };
	int status = precise_plan(&session->plan, &options, err);

	session->plan.request.rate_options = true;
	return status ?:
			capture_open(session->target, &session->plan.request, 1, &session->capture,
				     err);
}

static int open_capture(struct session *session, struct tacho_error *err)
{
	const struct mem_arguments *arguments = session->arguments;
	struct capture_request decoded = {
		.frequency = arguments->period	  ? 0 :
			     arguments->frequency ?:
						    DECODED_FREQUENCY,
		.period = arguments->period,
		.rate_options = true,
		.registers = true,
		.stack_top = MEMORY_STACK_TOP,
		.data_maps = true,
	};

	if (arguments->source == MEM_SOURCE_PRECISE) {
		int status = open_precise(session, err);

		if (status < 0 && !session->plan.hardware)
			error_context(err, "cannot sample precisely");
		return status;
	}
	if (arguments->source == MEM_SOURCE_BEST &&
	    open_precise(session, &session->no_hardware) == 0) {
		session->no_hardware.message[0] = '\0';
		return 0;
	}
	return capture_open(session->target, &decoded, 1, &session->capture, err);
}

static int open_analysis(struct session *session, struct tacho_error *err)
{
	const struct mem_arguments *arguments = session->arguments;
	struct recording *recording = capture_recording(session->capture);
	struct memory_options options = arguments->memory;

	options.live = true;
	options.symbols = session->symbols = symbols_new(&arguments->playback.symbols);
	session->memory = options.symbols ? memory_new(recording, &options) : NULL;
	if (!session->memory)
		return error_no_memory(err);
	if (!arguments->recording)
		return 0;
	session->recorder.tee = memory_sink(session->memory);
	return memory_store(session->memory, recording, err) ?:
		       recorder_open(&session->recorder, session->capture, arguments->recording,
				     err);
}

static int drain(struct session *session, struct tacho_error *err)
{
	struct record_sink sink = memory_sink(session->memory);
	int status = session->recorder.writer ? recorder_write(&session->recorder, err) :
						capture_drain(session->capture, &sink, err);

	return status ?: memory_poll(session->memory, err);
}

static int observe(struct session *session, struct tacho_error *err)
{
	struct progress progress = progress_open();
	size_t count;
	struct pollfd *descriptors = capture_descriptors(session->capture, &count);
	int status = drain(session, err);

	while (status == 0 && target_wait(session->target, descriptors, count, MEMORY_POLL_NS)) {
		status = drain(session, err);
		if (progress_due(&progress))
			progress_show(&progress, "following accesses: %.0f s; Ctrl-C ends",
				      ns_to_seconds(target_outcome(session->target)->elapsed_ns));
	}
	progress_clear(&progress);
	return status;
}

/* Decoded samples find sharing and remote memory well, so only a refusal is worth a note there. */
static void note_source(const struct session *session, struct result *result)
{
	const struct tacho_error *why = &session->no_hardware;

	if (!why->message[0])
		return;
	if (session->arguments->memory.questions & MEMORY_MISSES)
		result_note(result,
			    "Misses, cache levels and latencies need SPE, PEBS or IBS. Shown "
			    "instead is the time spent in each access, be it a hit or a miss.",
			    why->message, why->remedy);
	else if (session->plan.hardware)
		result_note(
			result,
			result_printf(result,
				      "%s would tell where each access was served; addresses are "
				      "decoded from samples of CPU time instead.",
				      session->plan.hardware),
			why->message, why->remedy);
}

static int finish_recording(struct session *session, struct result *result, struct tacho_error *err)
{
	int status = 0;

	/* Each drain gives the records of the one before it. */
	for (int i = 0; status == 0 && i < 2; i++)
		status = drain(session, err);
	if (status == 0)
		status = memory_store(session->memory, capture_recording(session->capture), err);
	if (status == 0)
		status = recorder_finish(&session->recorder, result, err);
	if (memory_traced(session->memory))
		row_set_count(row_child(result_top(result), "sampling"), "samples",
			      memory_traced(session->memory));
	return status;
}

static int finish(struct session *session, struct result *result, struct tacho_error *err)
{
	struct record_sink sink = memory_sink(session->memory);

	machine_describe(result);
	run_describe(session->target, result);
	note_source(session, result);
	if (session->recorder.writer)
		return finish_recording(session, result, err);

	int status = capture_stop(session->capture, &sink, err);

	if (status < 0)
		return status;
	capture_describe(session->capture, result);
	return memory_report(session->memory, result, err);
}

int mem_run_live(const char *command, struct mem_arguments *arguments, char **words)
{
	auto_output struct output output = { 0 };
	auto_call(close_session) struct session session = { arguments };
	struct tacho_error err;

	if (arguments->frequency && arguments->period)
		return fail_conflict("-F and -c cannot be combined: each sets the rate");
	if (run_choose_target(&arguments->target, words, &err) < 0)
		return fail_usage(&err);
	if (target_open(&arguments->target, &session.target, &err) < 0 ||
	    output_open(&output, &arguments->output, words[0] || arguments->recording, &err) < 0 ||
	    open_capture(&session, &err) < 0 || open_analysis(&session, &err) < 0 ||
	    target_start(session.target, &err) < 0)
		return run_fail(session.target, &err);

	auto_result struct result *result = result_new(command);
	int status = result ? observe(&session, &err) : error_no_memory(&err);

	if (status == 0)
		status = finish(&session, result, &err);
	if (status < 0 && session.recorder.writer)
		recorder_abandon(&session.recorder, &err);
	if (status < 0 ||
	    output_write(&output, result, &(struct render_options){ .rows = arguments->rows },
			 &err) < 0)
		return run_give_up(session.target, &err);
	return run_finish(session.target);
}
