/*
 * Exact counts for each thread of a launched command, however short its life: ptrace holds a new
 * thread until it has its events. The kernel's own way, inherit_stat, reports nothing on Linux 6.1
 * or 6.12.
 *
 * A thread of tacho's does the tracing, and its end lets the command go, even if tacho is killed.
 */
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "capture/counting/state.h"
#include "capture/tracee.h"

#define WAKE_SIGNAL (SIGRTMIN + 1)
#define OWN_TRACEES (WEXITED | __WALL | __WNOTHREAD)

struct births {
	pthread_t thread;
	sem_t tried;
	bool seized;
	atomic_bool stopping;
	struct map sites; /* by tid; NULL for a thread that could not be counted */
};

static void greet(struct counting *counting, pid_t tid)
{
	struct map *sites = &counting->births->sites;
	struct map_entry *entry =
		map_find(sites, (uint64_t)tid) ? NULL : map_put(sites, (uint64_t)tid);

	if (!entry)
		return;
	if (site_open_thread(counting,
			     &(struct target_site){ task_process_of(tid), tid, .cpu = -1 }) == 0)
		entry->pointer = counting->sites.at[counting->sites.len - 1];
	else
		counting->missed_threads++;
}

/* Until it is collected, procfs still has its name and its accounts. */
static void see_off(struct counting *counting, pid_t tid)
{
	struct site *site = map_pointer(&counting->births->sites, (uint64_t)tid);

	map_remove(&counting->births->sites, (uint64_t)tid);
	if (!site)
		return;
	threads_name(site);
	usage_end_thread(&counting->usage, (struct task_id){ site->at.process, tid });
	site_read(counting, site);
	site_close(site);
}

/* The report stays with the kernel, so that a signal which it holds is delivered if tacho dies. */
static bool await_change(const struct births *births, siginfo_t *info)
{
	int status;

	do
		status = waitid(P_ALL, 0, info, OWN_TRACEES | WNOWAIT);
	while (status < 0 && errno == EINTR && !births->stopping);
	return status == 0 && !births->stopping;
}

static void follow(struct counting *counting, pid_t command)
{
	for (siginfo_t info; await_change(counting->births, &info);) {
		bool stopped = info.si_code == CLD_TRAPPED;

		pthread_mutex_lock(&counting->lock);
		(stopped ? greet : see_off)(counting, info.si_pid);
		pthread_mutex_unlock(&counting->lock);
		if (stopped)
			tracee_resume(info.si_pid, info.si_status);
		else if (info.si_pid == command)
			return; /* its status is the target's to collect */
		else
			waitid(P_PID, (id_t)info.si_pid, &info, OWN_TRACEES);
	}
}

static void *trace(void *context)
{
	struct counting *counting = context;
	pid_t command = target_command_pid(counting->target);
	siginfo_t info;
	/* Before Linux 4.7, waitid() cannot wait for threads. */
	bool can_wait = waitid(P_ALL, 0, &info, OWN_TRACEES | WNOHANG) < 0 && errno == ECHILD;
	bool seized = can_wait && ptrace(PTRACE_SEIZE, command, 0L, (long)TRACEE_BIRTHS) == 0;
	sigset_t wake;

	sigemptyset(&wake);
	sigaddset(&wake, WAKE_SIGNAL);
	pthread_sigmask(SIG_UNBLOCK, &wake, NULL);
	counting->births->seized = seized;
	sem_post(&counting->births->tried);
	if (seized)
		follow(counting, command);
	return NULL;
}

static void discard(struct counting *counting)
{
	sem_destroy(&counting->births->tried);
	map_free(&counting->births->sites);
	free(take_pointer(counting->births));
}

void births_start(struct counting *counting)
{
	struct births *births = counting->births = calloc(1, sizeof(*births));

	if (!births)
		return;
	sem_init(&births->tried, 0, 0);

	struct map_entry *first = map_put(&births->sites, (uint64_t)counting->sites.at[0]->at.tid);

	if (first)
		first->pointer = counting->sites.at[0];
	if (!first || pthread_create(&births->thread, NULL, trace, counting) != 0) {
		discard(counting);
		return;
	}
	while (sem_wait(&births->tried) < 0)
		continue;
	if (!births->seized)
		births_stop(counting);
}

static void wake_up(int signal)
{
}

/* A signal may come just before the wait that it should end, so it is sent until it has. */
void births_stop(struct counting *counting)
{
	struct sigaction given;
	struct timespec soon;

	if (!counting->births)
		return;
	counting->births->stopping = true;
	sigaction(WAKE_SIGNAL, &(struct sigaction){ .sa_handler = wake_up }, &given);
	do {
		pthread_kill(counting->births->thread, WAKE_SIGNAL);
		soon = ns_to_timespec(clock_read_ns(CLOCK_REALTIME) + NS_PER_MS);
	} while (pthread_timedjoin_np(counting->births->thread, NULL, &soon) == ETIMEDOUT);
	sigaction(WAKE_SIGNAL, &given, NULL);
	discard(counting);
}
