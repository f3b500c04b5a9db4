#include "capture/function/follow.h"

#include <sys/signalfd.h>
#include <sys/wait.h>

#include "base/error.h"
#include "capture/tracee.h"
#include "host/access.h"
#include "host/kernel.h"
#include "target/sites.h"

/* Threads can start while the others are being attached, though seldom for many rounds. */
#define ATTACH_ROUNDS 16

struct pollfds VEC_OF(struct pollfd);

static bool seize(pid_t tid)
{
	return ptrace(PTRACE_SEIZE, tid, 0L, (long)(TRACEE_BIRTHS | PTRACE_O_TRACEEXEC)) == 0;
}

static int explain_denial(pid_t pid, struct tacho_error *err)
{
	int status = access_explain_ptrace(pid, err);

	error_context(err, "cannot follow the threads of %d", pid);
	return status;
}

/* 1 if it attached a thread. One that refuses has ended, or is followed through its creator. */
static int attach_round(struct watched *watched, const struct target_spec *spec, bool first,
			struct tacho_error *err)
{
	auto_vec struct sites sites = { 0 };
	int status = sites_of_tasks(spec, &sites, err);
	bool attached = false;

	vec_for_each(site, &sites) {
		if (status < 0 || map_find(&watched->threads, (uint64_t)site->tid))
			continue;
		if (seize(site->tid)) {
			attached = true;
			status = watched_add(watched, site->tid, err);
			status = status == -ESRCH ? 0 : status;
		} else if (first && errno == EPERM && site->tid == site->process &&
			   !task_has_ended((struct task_id){ site->process, site->tid })) {
			status = explain_denial(site->process, err);
		}
	}
	return status < 0 ? status : attached;
}

int follow_attach(struct watched *watched, const struct target *target, struct tacho_error *err)
{
	pid_t command = target_command_pid(target);
	int status = 1;

	if (target_kind(target) == TARGET_COMMAND)
		return seize(command) ? 0 : explain_denial(command, err);
	for (int round = 0; status > 0 && round < ATTACH_ROUNDS; round++)
		status = attach_round(watched, target_spec(target), round == 0, err);
	return min_of(status, 0);
}

/* The threads of the old program are gone, and the one that is left takes the leader's id. */
static void start_afresh(struct watched *watched, pid_t tid)
{
	unsigned long former = 0;

	ptrace(PTRACE_GETEVENTMSG, tid, 0L, &former);
	if ((pid_t)former == tid)
		return;
	watched_end(watched, tid);
	watched_end(watched, (pid_t)former);
}

static void resume(struct watched *watched, pid_t tid, int wait_status)
{
	struct tacho_error err;

	if (wait_status >> 16 == PTRACE_EVENT_EXEC)
		start_afresh(watched, tid);
	if (watched_add(watched, tid, &err) < 0 && err.code != ESRCH)
		result_note(watched->result, "Some threads were not counted.", err.message,
			    err.code == EMFILE ? "raise the limit, with ulimit -n" : err.remedy);
	tracee_resume(tid, wait_status >> 8);
}

static void take_changes(struct watched *watched, int signal_fd)
{
	struct signalfd_siginfo arrival;
	int wait_status;

	while (read(signal_fd, &arrival, sizeof(arrival)) > 0)
		continue;
	for (pid_t tid; (tid = waitpid(-1, &wait_status, __WALL | WNOHANG)) > 0;) {
		if (WIFSTOPPED(wait_status))
			resume(watched, tid, wait_status);
		else
			watched_end(watched, tid);
	}
}

/* Empties every ring, and adds to @fds those that may fill again. */
static void drain_all(struct watched *watched, struct pollfds *fds)
{
	map_for_each(entry, &watched->threads) {
		struct watched_thread *thread = entry->pointer;

		for (size_t i = 0; thread && i < watched->functions.len; i++) {
			probes_drain(&thread->probes[i]);
			if (!thread->hung_up)
				vec_push(fds, (struct pollfd){ thread->probes[i].group.fds.at[0],
							       POLLIN });
		}
	}
}

/* A main thread that ends before the others is not reported yet, but its ring would never block. */
static void skip_hung_up(struct watched *watched, const struct pollfd *ring)
{
	map_for_each(entry, &watched->threads) {
		struct watched_thread *thread = entry->pointer;

		if (thread && thread->probes[0].group.fds.at[0] == ring->fd)
			thread->hung_up = true;
	}
}

void follow_until(struct watched *watched, int stop_fd)
{
	auto_vec struct pollfds fds = { 0 };
	sigset_t children;

	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);

	auto_close int signal_fd = signalfd(-1, &children, SFD_NONBLOCK | SFD_CLOEXEC);

	if (vec_push(&fds, (struct pollfd){ stop_fd, POLLIN }) < 0 ||
	    vec_push(&fds, (struct pollfd){ signal_fd, POLLIN }) < 0)
		return;
	while (!fds.at[0].revents) {
		fds.len = 2;
		take_changes(watched, signal_fd);
		drain_all(watched, &fds);
		kernel_poll(fds.at, fds.len, INT64_MAX);
		for (size_t i = 2; i < fds.len; i++)
			if (fds.at[i].revents & POLLHUP)
				skip_hung_up(watched, &fds.at[i]);
	}
	take_changes(watched, signal_fd);
}
