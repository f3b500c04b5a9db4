/*
 * Exact counts for each thread of a launched command, however short its life: ptrace holds a new
 * thread until it has its events. The kernel's own way, inherit_stat, reports nothing on Linux 6.1
 * or 6.12.
 *
 * A thread of tacho's does the tracing, and its end lets the command go, even if tacho is killed.
 * A suspended tacho would hold the command up, so Ctrl-Z ends the tracing.
 */
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "capture/counting/state.h"
#include "capture/trace/tracee.h"
#include "target/launch.h"

#define WAKE_SIGNAL (SIGRTMIN + 1)
#define OWN_TRACEES (WEXITED | __WALL | __WNOTHREAD)

struct births {
	pthread_t thread;
	sem_t tried;
	bool seized;
	atomic_bool stopping;
	struct map sites; /* by tid; NULL for a thread that could not be counted */
	struct room_memory room;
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

static void stop_counting(struct counting *counting, pid_t tid)
{
	struct site *site = map_pointer(&counting->births->sites, (uint64_t)tid);

	map_remove(&counting->births->sites, (uint64_t)tid);
	if (!site)
		return;
	site_read(counting, site);
	site_close(site);
}

/* Until it is collected, procfs still has its name and its accounts. */
static void see_off(struct counting *counting, pid_t tid)
{
	struct site *site = map_pointer(&counting->births->sites, (uint64_t)tid);

	if (site) {
		threads_name(site);
		usage_end_thread(&counting->usage, (struct task_id){ site->at.process, tid });
	}
	stop_counting(counting, tid);
}

/* A thread that is not the first goes on under the first one's id, and is counted under that. */
static void notice_exec(struct counting *counting, pid_t tid)
{
	pid_t former = tracee_former_id(tid);

	counting->traced_execs += tracee_lost_privileges(tid);
	if (former == tid)
		return;
	stop_counting(counting, former);
	stop_counting(counting, tid);
	usage_hand_over(&counting->usage, (struct task_id){ tid, tid });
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
		if (stopped && info.si_status >> 8 == PTRACE_EVENT_EXEC)
			notice_exec(counting, info.si_pid);
		(stopped ? greet : see_off)(counting, info.si_pid);
		pthread_mutex_unlock(&counting->lock);
		if (stopped)
			tracee_resume(info.si_pid, info.si_status, &counting->births->room);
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
	bool seized = ptrace(PTRACE_SEIZE, command, 0L, (long)TRACEE_BIRTHS) == 0;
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
	target_before_suspension(counting->target, NULL, NULL);
	sem_destroy(&counting->births->tried);
	map_free(&counting->births->sites);
	free(take_pointer(counting->births));
}

static void let_go(void *context)
{
	struct counting *counting = context;

	counting->was_suspended = true;
	births_stop(counting);
}

static bool would_lose_privileges(const struct target *target)
{
	auto_call(arena_free) struct arena arena = { 0 };
	const char *program = launch_find_program(target_spec(target)->command[0], &arena);

	return program && tracee_loses_privileges(program);
}

void births_start(struct counting *counting)
{
	if (!tracee_can_be_awaited() || would_lose_privileges(counting->target))
		return;

	struct births *births = counting->births = calloc(1, sizeof(*births));

	if (!births)
		return;
	sem_init(&births->tried, 0, 0);

	struct map_entry *first = map_put(&births->sites, (uint64_t)counting->sites.at[0]->at.tid);

	if (first)
		first->pointer = counting->sites.at[0];
	/* First, so that the new thread has the signal blocked too. */
	target_before_suspension(counting->target, let_go, counting);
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
