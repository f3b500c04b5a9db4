#include <sys/stat.h>

#include "analysis/explore/ranking.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/figure.h"
#include "cli/command.h"
#include "cli/held_output.h"
#include "cli/output.h"
#include "cli/run.h"
#include "cli/sampling.h"
#include "cli/syntax.h"
#include "host/access.h"
#include "host/files.h"
#include "host/machine.h"
#include "render/terminal/browser.h"
#include "render/terminal/terminal.h"

#define DRAIN_NS (100 * NS_PER_MS)
#define FIRST_PICTURE_NS (300 * NS_PER_MS)
#define DEFAULT_DELAY_NS NS_PER_S
#define DEFAULT_WINDOW_NS (10 * NS_PER_S)
#define DEFAULT_FREQUENCY 1000

struct arguments {
	struct target_spec target;
	struct sampling_options sampling;
	struct output_options output;
	uint64_t delay_ns;
	uint64_t window_ns;
	uint64_t rows;
	enum syntax syntax;
	bool stdio;
	bool debuginfod;
};

#define AT(member) offsetof(struct arguments, member)

static const struct option_spec view_options[] = {
	{ "delay", 'd', "SECONDS", option_seconds, AT(delay_ns), "between updates (1)" },
	{ "window", 0, "SECONDS", option_seconds, AT(window_ns),
	  "how long a sample stays in view (10); JSON and CSV cover the whole run" },
	{ "stdio", 0, NULL, option_flag, AT(stdio),
	  "print a table at each update, as when there is no terminal" },
	{ "entries", 'E', "N", option_positive, AT(rows), "rows of a printed table (15)" },
	{ "debuginfod", 0, NULL, option_flag, AT(debuginfod),
	  "fetch missing symbols from the servers in DEBUGINFOD_URLS" },
	{ NULL },
};

static const struct option_group groups[] = {
	{ "What to watch", task_option_specs, AT(target) },
	{ "What to watch", cpu_option_specs, AT(target) },
	{ "Samples", sampling_option_specs, AT(sampling) },
	{ "Samples", stack_option_specs, AT(sampling) },
	{ "Output", view_options, 0 },
	{ "Output", syntax_option_specs, AT(syntax) },
	{ "Output", output_option_specs, AT(output) },
	{ NULL },
};

struct top {
	struct arguments *arguments;
	struct held_output held;
	struct output output;
	struct target *target;
	struct capture *capture;
	struct profile *profile;
	struct hotspots hotspots;
	struct result *result; /* the last one, which gathers notes meanwhile */
	struct browser *browser;
	struct browser_wishes wishes;
	struct VEC_OF(struct pollfd) polls;
	uint64_t collected_ns; /* into the run, as is the next */
	uint64_t covered_from_ns;
	uint64_t lost;
};

static void top_free(struct top *top)
{
	if (top->browser)
		browser_close(top->browser);
	hotspots_free(&top->hotspots);
	if (top->profile)
		profile_free(top->profile);
	if (top->capture)
		capture_free(top->capture);
	if (top->target)
		target_free(top->target);
	if (top->result)
		result_free(top->result);
	vec_free(&top->polls);
	output_close(&top->output);
	held_output_close(&top->held);
}

/* Moves the new samples into view, and those that are older than the window out of it. */
static int collect(struct top *top)
{
	uint64_t now = target_outcome(top->target)->elapsed_ns;
	uint64_t window = top->arguments->window_ns, delay = top->arguments->delay_ns;

	if (top->output.format == &format_text && now > window + delay / 2)
		hotspots_forget(&top->hotspots, now - window - delay / 2);

	int status = hotspots_collect(&top->hotspots, top->profile, capture_recording(top->capture),
				      top->collected_ns);

	profile_clear(top->profile);
	if (top->output.format == &format_text && now > window + delay / 2)
		top->covered_from_ns = top->hotspots.stacks.len ?
					       top->hotspots.stacks.at[0].time_ns :
					       now - window;
	top->collected_ns = now;
	return status;
}

static double covered_seconds(const struct top *top)
{
	return ns_to_seconds(top->collected_ns - top->covered_from_ns);
}

static int print(struct top *top, struct result *result, struct tacho_error *err)
{
	struct row *window = result ? row_child(result_top(result), "window") : NULL;

	if (!window || ranking_add_functions(&top->hotspots, result) < 0)
		return error_no_memory(err);
	row_set_real(window, "start_seconds", ns_to_seconds(top->covered_from_ns));
	row_set_real(window, "end_seconds", ns_to_seconds(top->collected_ns));
	return output_write(&top->output, result,
			    &(struct render_options){ .rows = top->arguments->rows }, err);
}

static int update(struct top *top, struct tacho_error *err)
{
	char status[96];

	if (collect(top) < 0)
		return error_no_memory(err);
	if (top->browser) {
		int length = snprintf(status, sizeof(status), "last %.1f s", covered_seconds(top));

		if (top->lost)
			snprintf(status + length, sizeof(status) - (size_t)length, ", %s lost",
				 figure_count((double)top->lost).text);
		return browser_update(top->browser, status) < 0 ? error_no_memory(err) : 0;
	}

	auto_result struct result *result = result_new("top");

	return print(top, result, err);
}

/* Waits for the rings, and for the keyboard too. */
static bool wait_for_news(struct top *top)
{
	size_t count;
	struct pollfd *rings = capture_descriptors(top->capture, &count);
	uint64_t timeout = min_of(DRAIN_NS, top->arguments->delay_ns);

	if (!top->browser || vec_reserve(&top->polls, count + 1) < 0)
		return target_wait(top->target, rings, count, timeout);
	for (size_t i = 0; i < count; i++)
		top->polls.at[i] = rings[i];
	top->polls.at[count] = (struct pollfd){ STDIN_FILENO, POLLIN };

	bool running = target_wait(top->target, top->polls.at, count + 1, timeout);

	for (size_t i = 0; i < count; i++)
		rings[i] = top->polls.at[i];
	return running;
}

static int heed_user(struct top *top, struct tacho_error *err)
{
	if (browser_poll(top->browser, &top->wishes) < 0)
		return error_no_memory(err);
	if (top->wishes.quit)
		target_stop(top->target);
	if (!top->wishes.restart)
		return 0;
	profile_clear(top->profile);
	hotspots_forget(&top->hotspots, UINT64_MAX);
	top->covered_from_ns = top->collected_ns = target_outcome(top->target)->elapsed_ns;
	return update(top, err);
}

static int take_record(void *context, const struct record *record, struct tacho_error *err)
{
	struct top *top = context;
	struct record_sink profile = profile_sink(top->profile);

	if (record->kind == RECORD_LOST)
		top->lost += record->lost;
	return profile.take(profile.context, record, err);
}

static int watch(struct top *top, struct tacho_error *err)
{
	struct record_sink sink = { take_record, top };
	uint64_t delay = top->arguments->delay_ns;
	uint64_t due = top->browser ? min_of(delay, FIRST_PICTURE_NS) : delay;
	int status = top->browser ? heed_user(top, err) : 0;

	while (status == 0 && wait_for_news(top)) {
		uint64_t now = target_outcome(top->target)->elapsed_ns;

		status = capture_drain(top->capture, &sink, err);
		if (status == 0 && now >= due && !top->wishes.pause &&
		    top->output.format == &format_text) {
			due = now - now % delay + delay;
			status = update(top, err);
		}
		if (status == 0 && top->browser)
			status = heed_user(top, err);
	}
	return status ?: capture_stop(top->capture, &sink, err);
}

static int conclude(struct top *top, struct tacho_error *err)
{
	const struct hotspots *hotspots = &top->hotspots;

	machine_describe(top->result);
	run_describe(top->target, top->result);
	capture_describe(top->capture, top->result);
	if (collect(top) < 0 ||
	    (hotspots->events.len &&
	     ranking_add_notes(hotspots, hotspots->events.at[0], top->result) < 0))
		return error_no_memory(err);
	/* Someone who is reading does not want the picture to vanish with the program. */
	if (top->browser && top->wishes.browsing &&
	    target_outcome(top->target)->end == TARGET_EXITED &&
	    (browser_update(top->browser, "ended") < 0 || browser_run(top->browser) < 0))
		return error_no_memory(err);
	if (top->browser)
		browser_close(take_pointer(top->browser));
	held_output_release(&top->held);
	return print(top, top->result, err);
}

/* The directory of a process that forbids tracing, such as ssh-agent, belongs to root. */
static int list_own_processes(struct ids *own)
{
	auto_vec struct ids all = { 0 };
	int status = host_list_ids(&all, HOST_TASKS, ".");

	vec_for_each(pid, &all) {
		auto_close int fd = host_open(HOST_TASKS, "%d/stat", *pid);
		struct stat file;

		if (status == 0 && *pid != getpid() && fstat(fd, &file) == 0 &&
		    file.st_uid == geteuid())
			status = vec_push(own, *pid);
	}
	return status;
}

static int open_target(struct top *top, const struct capture_requests *requests,
		       struct tacho_error *err)
{
	int status = target_open(&top->arguments->target, &top->target, err);

	held_output_restore(&top->held);
	return status ?: capture_open(top->target, requests->at, requests->len, &top->capture, err);
}

/* All CPUs or, failing that, the user's processes; but never by ptrace, which would stop them. */
static int open_everything(struct top *top, const struct capture_requests *requests,
			   struct tacho_error *err)
{
	struct target_spec *spec = &top->arguments->target;
	int paranoia = access_setting("perf_event_paranoid");

	spec->all_cpus = true;

	int status = open_target(top, requests, err);

	if ((status != -EACCES && status != -EPERM) || paranoia <= ACCESS_SYSTEM ||
	    paranoia > ACCESS_USER || access_filtered() || list_own_processes(&spec->pids) < 0 ||
	    !spec->pids.len)
		return status;
	result_note(top->result, "only your own processes are watched", err->message, err->remedy);
	if (top->target)
		target_free(take_pointer(top->target));
	spec->all_cpus = false;
	return open_target(top, requests, err);
}

static bool names_target(const struct target_spec *spec, char **words)
{
	return words[0] || spec->pids.len || spec->tids.len || spec->all_cpus || spec->cpus.len ||
	       spec->cgroup;
}

static int start(struct top *top, bool interactive, bool own_processes, struct tacho_error *err)
{
	auto_result struct result *description = result_new("top");
	struct profile_options options = { .with_callers = true,
					   .with_threads = true,
					   .live = true,
					   .symbols.debuginfod = top->arguments->debuginfod };

	top->profile = profile_new(capture_recording(top->capture), &options);
	if (!top->profile || !description)
		return error_no_memory(err);

	/* Reading the list at the first update would leave the rings to overflow meanwhile. */
	struct binary *kernel = symbols_kernel(profile_symbols(top->profile), NULL);

	if (kernel && !capture_recording(top->capture)->events.at[0].attr.exclude_kernel)
		binary_read_ahead(kernel);

	int status = target_start(top->target, err);

	if (status < 0 || !interactive)
		return status;
	run_describe(top->target, description);
	top->browser = browser_open(&(struct browser_options){
		.title = result_printf(
			top->result, "tacho top: %s",
			own_processes ? "your processes" :
			row_text(row_find_child(result_top(description), "run"), "target") ?:
											     ""),
		.hotspots = &top->hotspots,
		.result = top->result,
		.syntax = top->arguments->syntax,
		.live = true,
	});
	return 0;
}

static int run(void *parsed, char **words)
{
	struct arguments *arguments = parsed;
	auto_vec struct capture_requests requests = { 0 };
	auto_call(top_free) struct top top = { arguments, .result = result_new("top") };
	bool has_target = names_target(&arguments->target, words);
	struct tacho_error err;

	arguments->delay_ns = arguments->delay_ns ?: DEFAULT_DELAY_NS;
	arguments->window_ns = arguments->window_ns ?: DEFAULT_WINDOW_NS;
	if ((has_target && run_choose_target(&arguments->target, words, &err) < 0) ||
	    sampling_requests(&arguments->sampling, &requests, &err) < 0)
		return fail_usage(&err);
	vec_for_each(request, &requests)
		if (request->default_rate)
			request->frequency =
				min_of(request->frequency, (uint64_t)DEFAULT_FREQUENCY);
	if ((!top.result && error_no_memory(&err)) ||
	    output_open(&top.output, &arguments->output, words[0], &err) < 0)
		return fail(&err);

	bool interactive = !arguments->stdio && !arguments->output.path &&
			   top.output.format == &format_text && terminal_is_at_hand();

	if (interactive && words[0] && held_output_divert(&top.held, &err) < 0)
		return fail(&err);

	int status = has_target ? open_target(&top, &requests, &err) :
				  open_everything(&top, &requests, &err);

	if (status == CAPTURE_BAD_REQUEST)
		return fail_usage(&err);
	if (status < 0 ||
	    start(&top, interactive, !has_target && !arguments->target.all_cpus, &err) < 0)
		return run_fail(top.target, &err);
	if (watch(&top, &err) == 0 && conclude(&top, &err) == 0)
		return run_finish(top.target);
	if (top.browser)
		browser_close(take_pointer(top.browser));
	status = fail(&err);
	run_finish(top.target);
	return status;
}

const struct command top_command = {
	.name = "top",
	.summary = "which code runs right now? A live profile",
	.usage = "[OPTIONS]\n"
		 "[OPTIONS] -p PID\n"
		 "[OPTIONS] -- COMMAND [ARGUMENTS]",
	.examples = "tacho top\n"
		    "tacho top -g -p 1234\n"
		    "tacho top --duration 10 --format json -o busy.json",
	.groups = groups,
	.arguments_size = sizeof(struct arguments),
	.runs_command = true,
	.run = run,
};
