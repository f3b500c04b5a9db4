#include "cli/run.h"

#include "base/clock.h"
#include "base/error.h"
#include "cli/command.h"
#include "host/task.h"

#define NAMED_TASKS 4

const struct option_spec task_option_specs[] = {
	{ "pid", 'p', "PID,...", option_ids, offsetof(struct target_spec, pids),
	  "watch running processes" },
	{ "tid", 't', "TID,...", option_ids, offsetof(struct target_spec, tids),
	  "watch running threads" },
	{ "duration", 0, "SECONDS", option_seconds, offsetof(struct target_spec, duration_ns),
	  "stop after this long; a command that still runs is sent SIGTERM" },
	{ NULL },
};

const struct option_spec cpu_option_specs[] = {
	{ "all-cpus", 'a', NULL, option_flag, offsetof(struct target_spec, all_cpus),
	  "watch the whole machine" },
	{ "cpu", 'C', "CPUS", option_ids, offsetof(struct target_spec, cpus),
	  "watch these CPUs, such as 0,4-7" },
	{ "cgroup", 'G', "CGROUP", option_text, offsetof(struct target_spec, cgroup),
	  "watch the processes of a cgroup" },
	{ NULL },
};

int run_choose_target(struct target_spec *spec, char **words, struct tacho_error *err)
{
	spec->command = words[0] ? words : NULL;
	if (run_names_tasks(spec) && run_names_cpus(spec))
		return error_set(err, EINVAL, "-p and -t cannot be combined with -a, -C or -G");
	if (run_names_target(spec, words))
		return 0;
	error_describe(err, EINVAL, "nothing to measure");
	error_remedy(err, "name a command after --, or a running process with -p PID");
	return -EINVAL;
}

int run_fail(const struct target *target, const struct tacho_error *err)
{
	int exit_status = fail(err);

	return target && target_outcome(target)->launch_failed ?
		       target_outcome(target)->exit_status :
		       exit_status;
}

static void print_command(FILE *out, char **command)
{
	for (char **word = command; *word; word++) {
		auto_free char *quoted = text_shell_quote(*word);

		fprintf(out, "%s%s", word == command ? "" : " ", quoted ? quoted : "");
	}
}

static void print_ids(FILE *out, const char *one, const char *several, const struct ids *ids,
		      bool named)
{
	for (size_t i = 0; i < ids->len; i++) {
		struct task_stat stat;

		if (i == 0)
			fprintf(out, "%s%s ", ftell(out) ? " and " : "",
				ids->len > 1 ? several : one);
		fprintf(out, "%s%d", i ? ", " : "", ids->at[i]);
		if (named && ids->len <= NAMED_TASKS &&
		    task_read_stat((struct task_id){ ids->at[i], ids->at[i] }, &stat) == 0)
			fprintf(out, " (%s)", stat.name);
	}
}

static void print_target(FILE *out, const struct target *target)
{
	const struct target_spec *spec = target_named(target);

	if (target_kind(target) == TARGET_COMMAND)
		print_command(out, spec->command);
	else if (spec->cgroup)
		fprintf(out, "cgroup %s", spec->cgroup);
	else if (spec->all_cpus && !spec->cpus.len)
		fputs("all CPUs", out);
	print_ids(out, "process", "processes", &spec->pids, true);
	print_ids(out, "thread", "threads", &spec->tids, true);
	print_ids(out, "CPU", "CPUs", &spec->cpus, false);
}

static void describe_target(const struct target *target, struct row *run)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (out) {
		print_target(out, target);
		fclose(out);
	}
	row_set_text(run, "target", text);
	free(text);
}

void run_describe(const struct target *target, struct result *result)
{
	static const char *const endings[] = {
		[TARGET_RUNNING] = "running",
		[TARGET_EXITED] = "exited",
		[TARGET_TIME_UP] = "duration",
		[TARGET_INTERRUPTED] = "interrupted",
	};
	const struct target_outcome *outcome = target_outcome(target);
	struct row *run = row_child(result_top(result), "run");

	describe_target(target, run);
	row_set_flag(run, "launched", target_kind(target) == TARGET_COMMAND);
	row_set_real(run, "elapsed_seconds", ns_to_seconds(outcome->elapsed_ns));
	row_set_text(run, "ended", endings[outcome->end]);
	if (outcome->command_ended)
		row_set_integer(run, "exit_status", outcome->exit_status);
	if (outcome->signal)
		row_set_integer(run, "signal", outcome->signal);
	if (outcome->missed_threads)
		result_note(
			result, "Threads that started while tacho was attaching may be missing.",
			"The process starts threads faster than events can be opened on them.",
			"Start it under tacho, which then follows every thread from its birth.");
}

int run_finish(struct target *target)
{
	const struct target_outcome *outcome = target_outcome(target);

	if (outcome->end == TARGET_INTERRUPTED && target_command_pid(target) &&
	    !outcome->command_ended)
		fprintf(stderr,
			"tacho: waiting for process %d to end; Ctrl-C again leaves it running\n",
			target_command_pid(target));
	return target_finish(target);
}

int run_give_up(struct target *target, const struct tacho_error *err)
{
	int exit_status = fail(err);

	run_finish(target);
	return exit_status;
}

bool run_has_begun(const struct target *target)
{
	return target && target_outcome(target)->started_ns &&
	       !target_outcome(target)->launch_failed;
}

int run_abandon(struct target *target, const struct tacho_error *err)
{
	return run_has_begun(target) ? run_give_up(target, err) : run_fail(target, err);
}
