#include <sys/stat.h>

#include "base/clock.h"
#include "base/error.h"
#include "cli/command.h"
#include "cli/profile/syntax.h"
#include "cli/run.h"
#include "cli/top/live.h"
#include "host/access.h"
#include "host/files.h"
#include "host/task.h"
#include "render/terminal/terminal.h"

#define DEFAULT_DELAY_NS NS_PER_S
#define DEFAULT_WINDOW_NS (10 * NS_PER_S)
#define DEFAULT_FREQUENCY 1000
#define LISTING_ATTEMPTS 5

#define AT(member) offsetof(struct top_arguments, member)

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

/* The directory of a process that forbids tracing, such as ssh-agent, belongs to root. */
static int list_own_processes(struct ids *own)
{
	auto_vec struct ids all = { 0 };
	int status = host_list_ids(&all, HOST_TASKS, ".");

	vec_for_each(pid, &all) {
		auto_close int fd = host_open(HOST_TASKS, "%d/stat", *pid);
		struct stat file;

		if (status == 0 && *pid != getpid() && fstat(fd, &file) == 0 &&
		    file.st_uid == geteuid() && !task_has_ended((struct task_id){ *pid }))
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
	    paranoia > ACCESS_USER || access_filtered())
		return status;
	result_note(top->result, "only your own processes are watched", err->message, err->remedy);
	spec->all_cpus = false;
	/* One of them may end between the listing and the opening. */
	for (int attempt = 0; attempt < LISTING_ATTEMPTS && (!attempt || status == -ESRCH);
	     attempt++) {
		if (top->target)
			target_free(take_pointer(top->target));
		spec->pids.len = 0;
		if (list_own_processes(&spec->pids) < 0 || !spec->pids.len)
			break;
		status = open_target(top, requests, err);
	}
	return status;
}

static bool names_target(const struct target_spec *spec, char **words)
{
	return words[0] || spec->pids.len || spec->tids.len || spec->all_cpus || spec->cpus.len ||
	       spec->cgroup;
}

static int run(void *parsed, char **words)
{
	struct top_arguments *arguments = parsed;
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
	    top_start(&top, interactive, !has_target && !arguments->target.all_cpus, &err) < 0)
		return run_fail(top.target, &err);
	if (top_watch(&top, &err) == 0)
		return run_finish(top.target);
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
	.arguments_size = sizeof(struct top_arguments),
	.runs_command = true,
	.run = run,
};
