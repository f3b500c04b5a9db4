/*
 * What is measured, and for how long: a command to launch, running processes or threads, CPUs or
 * a cgroup. A run goes
 *
 *	target_open, target_attach, target_start, target_wait until false, report, target_finish
 *
 * A launched command is held just before its exec until target_start(), and inherits the
 * descriptors, signal settings and limits that tacho was given.
 */
#pragma once

#include <poll.h>
#include <sys/resource.h>
#include <tacho.h>

#include "base/cleanup.h"
#include "base/text.h"

struct target_spec {
	char **command; /* with any of the others, it only sets the length of the run */
	struct ids pids;
	struct ids tids;
	bool all_cpus;
	struct ids cpus;
	const char *cgroup;
	uint64_t duration_ns;  /* 0: until the target ends or tacho is interrupted */
	bool with_descendants; /* those that @pids have at a run's start; they do not prolong it */
};

enum target_kind {
	TARGET_COMMAND, /* open events with enable_on_exec */
	TARGET_TASKS,
	TARGET_CPUS, /* all, some, or a cgroup on each */
};

/* One place to open events: the arguments of perf_event_open(). */
struct target_site {
	pid_t process; /* -1 for a CPU */
	pid_t tid;     /* -1 for a CPU; the cgroup's descriptor with PERF_FLAG_PID_CGROUP */
	int cpu;       /* -1 for a thread */
	unsigned long flags;
};

enum target_end {
	TARGET_RUNNING,
	TARGET_EXITED,
	TARGET_TIME_UP,
	TARGET_INTERRUPTED,
};

struct target_outcome {
	enum target_end end;
	uint64_t started_ns; /* on clock_now_ns() */
	uint64_t elapsed_ns; /* so far, while it runs */
	bool launch_failed;  /* the command could not be run */
	bool command_ended;  /* then the next three hold; it stays in /proc until target_free() */
	int exit_status;     /* 128 + the signal if one ended it; 126 or 127 if launch_failed */
	int signal;	     /* that ended it, or 0 */
	struct rusage usage; /* of the command and the descendants that it waited for */
	bool missed_threads; /* threads started faster than target_attach() could follow */
};

struct target;

/* Checks the target and prepares it. @spec must outlive it. */
int target_open(const struct target_spec *spec, struct target **opened, struct tacho_error *err);

/* After target_finish(): prepares another run. A Ctrl-C between the two ends that one. */
int target_repeat(struct target *target, struct tacho_error *err);

/* A command that was never started is discarded; one that still runs is left running. */
void target_free(struct target *target);
DEFINE_RELEASE(struct target, target_free)
#define auto_target auto_release(target_free)

enum target_kind target_kind(const struct target *target);
const struct target_outcome *target_outcome(const struct target *target);

/* What this run measures, and what was named: the first may have descendants among its pids. */
const struct target_spec *target_spec(const struct target *target);
const struct target_spec *target_named(const struct target *target);

/* The launched command's process id, or 0. */
pid_t target_command_pid(const struct target *target);

struct target_opener {
	/* Opens events at @site. -ESRCH and -ENODEV mean that it has gone, and are no failure. */
	int (*open)(void *context, const struct target_site *site, struct tacho_error *err);
	/* Closes all that open() opened, before another attempt. */
	void (*close_all)(void *context);
	void *context;
};

/*
 * Calls open() for the command, for each thread or for each CPU. A thread that starts meanwhile
 * may or may not have inherited its creator's events, so it starts over a few times until none
 * did; failing that it sets missed_threads.
 */
int target_attach(struct target *target, const struct target_opener *opener,
		  struct tacho_error *err);

/* Starts the clock, and the command. */
int target_start(struct target *target, struct tacho_error *err);

/*
 * Waits until one of @fds is ready, @timeout_ns has passed or the run ends. False once it has
 * ended. Signals sent to tacho alone are passed on to the command. After Ctrl-C the command has a
 * moment to end by itself; then the run ends without it.
 */
bool target_wait(struct target *target, struct pollfd *fds, size_t count, uint64_t timeout_ns);

/*
 * Has target_wait() call @let_go before Ctrl-Z suspends tacho, once: for a caller that the target
 * would otherwise wait for meanwhile. NULL takes that back.
 */
void target_before_suspension(struct target *target, void (*let_go)(void *context), void *context);

/* For a caller with its own event loop: readable when target_wait() has a signal to handle. */
int target_signal_fd(const struct target *target);

/* Ends the run at the next target_wait(), as if its time were up. */
void target_stop(struct target *target);

/*
 * Waits for the command and gives its exit status; 0 without one. If the time was up or the watched
 * tasks have gone, the command is first sent SIGTERM, and dying of that counts as 0. A further
 * Ctrl-C stops the waiting.
 */
int target_finish(struct target *target);
