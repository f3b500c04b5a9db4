#include "capture/function/follow.h"

#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "base/error.h"
#include "capture/trace/tracee.h"
#include "host/access.h"
#include "target/sites.h"

/* Threads can start while the others are being attached, though seldom for many rounds. */
#define ATTACH_ROUNDS 16

/* What an event of the epoll stands for, if not for the rings of the thread with that id. */
enum {
	KEY_STOP = -1,
	KEY_CHANGES = -2
};

static bool seize(pid_t tid)
{
	return ptrace(PTRACE_SEIZE, tid, 0L, (long)TRACEE_BIRTHS) == 0;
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
	pid_t former = tracee_former_id(tid);

	if (former == tid)
		return;
	watched_end(watched, tid);
	watched_end(watched, former);
}

static void resume(struct watched *watched, pid_t tid, int wait_status)
{
	struct tacho_error err;

	if (wait_status >> 16 == PTRACE_EVENT_EXEC)
		start_afresh(watched, tid);
	if (watched_add(watched, tid, &err) < 0 && err.code != ESRCH)
		result_note(watched->result, "Some threads were not counted.", err.message,
			    err.code == EMFILE ? "raise the limit, with ulimit -n" : err.remedy);
	tracee_resume(tid, wait_status >> 8, &watched->room);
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

void follow_until(struct watched *watched, int stop_fd)
{
	struct epoll_event ready[64];
	sigset_t children;

	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);

	auto_close int signal_fd = signalfd(-1, &children, SFD_NONBLOCK | SFD_CLOEXEC);
	bool stop = watched_poll(watched, stop_fd, KEY_STOP) < 0 ||
		    watched_poll(watched, signal_fd, KEY_CHANGES) < 0;

	take_changes(watched, signal_fd);
	while (!stop) {
		int count = epoll_wait(watched->epoll, ready, ARRAY_SIZE(ready), -1);

		for (int i = 0; i < count; i++) {
			if (ready[i].data.fd == KEY_CHANGES)
				take_changes(watched, signal_fd);
			else if (ready[i].data.fd == KEY_STOP)
				stop = true;
			else
				watched_drain(watched, ready[i].data.fd);
		}
	}
	take_changes(watched, signal_fd);
}
