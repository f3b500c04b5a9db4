#include "target/target.h"

#include "base/clock.h"
#include "base/error.h"
#include "host/cgroup.h"
#include "host/kernel.h"
#include "target/descendants.h"
#include "target/launch.h"
#include "target/sites.h"

#define ATTACH_ATTEMPTS 8
#define TASK_CHECK_NS (20 * NS_PER_MS)
#define INTERRUPT_GRACE_NS NS_PER_S
#define NEVER UINT64_MAX

struct target {
	const struct target_spec *spec;
	struct target_spec family; /* a copy with pids of its own, if it takes in descendants */
	struct target_outcome outcome;
	struct signals signals;
	struct launch launch;
	struct rlimit given_descriptors;
	int cgroup_fd;
	unsigned int interrupts;
	uint64_t time_up_ns;
	uint64_t grace_over_ns;
	uint64_t task_check_ns;
	struct VEC_OF(struct pollfd) polled;
	void (*let_go)(void *context);
	void *let_go_context;
};

enum target_kind target_kind(const struct target *target)
{
	const struct target_spec *spec = target->spec;

	if (spec->all_cpus || spec->cpus.len || spec->cgroup)
		return TARGET_CPUS;
	return spec->pids.len || spec->tids.len ? TARGET_TASKS : TARGET_COMMAND;
}

const struct target_spec *target_spec(const struct target *target)
{
	return target->family.pids.len ? &target->family : target->spec;
}

const struct target_spec *target_named(const struct target *target)
{
	return target->spec;
}

const struct target_outcome *target_outcome(const struct target *target)
{
	return &target->outcome;
}

pid_t target_command_pid(const struct target *target)
{
	return target->launch.pid;
}

static int find_family(struct target *target, struct tacho_error *err)
{
	auto_vec struct ids pids = { 0 };

	if (!target->spec->with_descendants)
		return 0;
	if (descendants_join(&target->spec->pids, &pids) < 0)
		return error_no_memory(err);
	vec_free(&target->family.pids);
	target->family = *target->spec;
	target->family.pids = pids;
	pids = (struct ids){ 0 };
	return 0;
}

/* Events take many descriptors, but the command keeps the limit that tacho was given. */
static int prepare_run(struct target *target, struct tacho_error *err)
{
	rlim_t most = target->given_descriptors.rlim_max;
	char **command = target->spec->command;
	int status = command ? signals_call_witness(&target->signals, err) : 0;

	if (status == 0 && command)
		status = launch_prepare(&target->launch, command, &target->signals, err);
	if (status == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ most, most });
	return status ?: find_family(target, err);
}

int target_open(const struct target_spec *spec, struct target **opened, struct tacho_error *err)
{
	int status = sites_check_tasks(spec, err);

	if (status < 0)
		return status;

	auto_close int cgroup_fd = spec->cgroup ? cgroup_open(spec->cgroup, err) : -1;

	if (spec->cgroup && cgroup_fd < 0)
		return cgroup_fd;

	auto_free struct target *target = calloc(1, sizeof(*target));

	if (!target)
		return error_no_memory(err);
	status = signals_take(&target->signals, spec->command, err);
	if (status < 0)
		return status;
	target->spec = spec;
	getrlimit(RLIMIT_NOFILE, &target->given_descriptors);
	status = prepare_run(target, err);
	if (status < 0) {
		launch_close(&target->launch);
		signals_release(&target->signals);
		return status;
	}
	target->cgroup_fd = take_fd(&cgroup_fd);
	*opened = take_pointer(target);
	return 0;
}

int target_repeat(struct target *target, struct tacho_error *err)
{
	launch_close(&target->launch);
	setrlimit(RLIMIT_NOFILE, &target->given_descriptors);
	target->outcome = (struct target_outcome){ 0 };
	return sites_check_tasks(target->spec, err) ?: prepare_run(target, err);
}

void target_free(struct target *target)
{
	if (!target)
		return;
	launch_close(&target->launch);
	signals_release(&target->signals);
	setrlimit(RLIMIT_NOFILE, &target->given_descriptors);
	if (target->cgroup_fd >= 0)
		close(target->cgroup_fd);
	vec_free(&target->family.pids);
	vec_free(&target->polled);
	free(target);
}

static int list_sites(const struct target *target, struct sites *sites, struct tacho_error *err)
{
	struct target_site command = { target->launch.pid, target->launch.pid, .cpu = -1 };

	switch (target_kind(target)) {
	case TARGET_CPUS:
		return sites_of_cpus(target->spec, target->cgroup_fd, sites, err);
	case TARGET_TASKS:
		return sites_of_tasks(target_spec(target), sites, err);
	default:
		return vec_push(sites, command) < 0 ? error_no_memory(err) : 0;
	}
}

/* 1 if a thread started meanwhile. */
static int attach_once(const struct target *target, const struct target_opener *opener,
		       struct tacho_error *err)
{
	auto_vec struct sites sites = { 0 };
	auto_vec struct sites afterwards = { 0 };
	int status = list_sites(target, &sites, err);

	for (size_t i = 0; status >= 0 && i < sites.len; i++) {
		status = opener->open(opener->context, &sites.at[i], err);
		if (status == -ESRCH || status == -ENODEV)
			status = 0;
	}
	if (status < 0 || target_kind(target) != TARGET_TASKS)
		return min_of(status, 0);
	status = list_sites(target, &afterwards, err);
	return status < 0 ? status : sites_gained_thread(&sites, &afterwards);
}

int target_attach(struct target *target, const struct target_opener *opener,
		  struct tacho_error *err)
{
	int status = attach_once(target, opener, err);

	for (int attempt = 1; status > 0 && attempt < ATTACH_ATTEMPTS; attempt++) {
		opener->close_all(opener->context);
		status = attach_once(target, opener, err);
	}
	target->outcome.missed_threads |= status > 0;
	return min_of(status, 0);
}

int target_start(struct target *target, struct tacho_error *err)
{
	uint64_t now = clock_now_ns();

	target->outcome.started_ns = now;
	target->time_up_ns = target->spec->duration_ns ? now + target->spec->duration_ns : NEVER;
	target->grace_over_ns = NEVER;
	target->task_check_ns = target_kind(target) == TARGET_TASKS ? now + TASK_CHECK_NS : NEVER;
	return target->launch.pid ? launch_release(&target->launch, &target->outcome, err) : 0;
}

static bool command_runs(const struct target *target)
{
	return target->launch.pid && !target->outcome.command_ended;
}

static void pass_on(const struct target *target, const struct arrival *arrival)
{
	pid_t command = target->launch.pid;
	bool has_it = arrival->whole_group && getpgid(command) == getpgrp();

	/* tacho is the sender of the signals that its own failed writes raise. */
	if (!has_it && arrival->sender != command && arrival->sender != getpid())
		kill(command, arrival->number);
}

void target_before_suspension(struct target *target, void (*let_go)(void *context), void *context)
{
	target->let_go = let_go;
	target->let_go_context = context;
	signals_take_suspension(&target->signals, let_go);
}

static void suspend(struct target *target)
{
	target->let_go(target->let_go_context);
	target_before_suspension(target, NULL, NULL);
	raise(SIGTSTP);
}

static void handle_signals(struct target *target)
{
	struct arrival arrival;

	while (signals_next(&target->signals, &arrival)) {
		if (arrival.number == SIGINT || arrival.number == SIGTERM ||
		    arrival.number == SIGHUP)
			target->interrupts++;
		if (arrival.number == SIGTSTP)
			suspend(target);
		if (!command_runs(target) || arrival.number == SIGTSTP)
			continue;
		if (arrival.number == SIGCHLD)
			launch_check(&target->launch, &target->outcome);
		else
			pass_on(target, &arrival);
	}
	if (!command_runs(target))
		signals_dismiss_witness(&target->signals);
}

static void poll_with_signals(struct target *target, struct pollfd *fds, size_t count,
			      uint64_t timeout_ns)
{
	struct pollfd signals = { .fd = target->signals.fd, .events = POLLIN };

	/* Without memory the caller still finds its data, after the timeout. */
	if (vec_reserve(&target->polled, count + 1) < 0)
		count = 0;

	struct pollfd *polled = count ? target->polled.at : &signals;

	for (size_t i = 0; i < count; i++)
		polled[i] = (struct pollfd){ .fd = fds[i].fd, .events = fds[i].events };
	polled[count] = signals;
	kernel_poll(polled, count + 1, timeout_ns);
	for (size_t i = 0; i < count; i++)
		fds[i].revents = polled[i].revents;
	if (polled[count].revents)
		handle_signals(target);
}

static enum target_end find_end(struct target *target, uint64_t now)
{
	if (target->interrupts) {
		target->grace_over_ns = min_of(target->grace_over_ns, now + INTERRUPT_GRACE_NS);
		if (!command_runs(target) || target->interrupts > 1 || now >= target->grace_over_ns)
			return TARGET_INTERRUPTED;
	}
	if (target->outcome.command_ended)
		return TARGET_EXITED;
	if (now >= target->time_up_ns)
		return TARGET_TIME_UP;
	if (now >= target->task_check_ns) {
		target->task_check_ns = now + TASK_CHECK_NS;
		if (sites_tasks_ended(target->spec))
			return TARGET_EXITED;
	}
	return TARGET_RUNNING;
}

bool target_wait(struct target *target, struct pollfd *fds, size_t count, uint64_t timeout_ns)
{
	if (target->outcome.end != TARGET_RUNNING)
		return false;

	uint64_t now = clock_now_ns();
	uint64_t due = min_of(target->time_up_ns, target->grace_over_ns);

	due = min_of(due, target->task_check_ns);
	poll_with_signals(target, fds, count, min_of(timeout_ns, due > now ? due - now : 0));
	now = clock_now_ns();
	target->outcome.elapsed_ns = now - target->outcome.started_ns;
	target->outcome.end = find_end(target, now);
	return target->outcome.end == TARGET_RUNNING;
}

int target_signal_fd(const struct target *target)
{
	return target->signals.fd;
}

void target_stop(struct target *target)
{
	target->time_up_ns = 0;
}

int target_finish(struct target *target)
{
	const struct target_outcome *outcome = &target->outcome;
	bool ended_by_tacho = command_runs(target) && !target->interrupts &&
			      (outcome->end == TARGET_TIME_UP || outcome->end == TARGET_EXITED);
	unsigned int interrupts = target->interrupts;

	if (ended_by_tacho)
		kill(target->launch.pid, SIGTERM);
	while (command_runs(target) && target->interrupts == interrupts)
		poll_with_signals(target, NULL, 0, NS_PER_S);
	if (command_runs(target))
		return 128 + SIGINT;
	return ended_by_tacho && outcome->signal == SIGTERM ? 0 : outcome->exit_status;
}
