/*
 * Processes of tacho's own that finish a job when tacho cannot. Each is in a process group of its
 * own with every signal blocked, so what kills or stops tacho and its command does not reach it.
 *
 * A companion has copies of the descriptors that tacho had. End it before closing one of those
 * for another process to notice.
 */
#pragma once

#include <signal.h>
#include <sys/types.h>

/* A companion is sent this when tacho dies. */
#define COMPANION_SIGNAL SIGRTMIN

/* As fork(), for the main thread to call. The child is to end with _exit(). */
pid_t companion_fork(const char *name);

/* A companion that waits for tacho to be killed. All zeroes is none. */
struct janitor {
	pid_t pid;
};

/*
 * If tacho dies before janitor_dismiss(), @chore is called with tacho's memory as it is now. Where
 * no process can be started, tacho does without.
 */
struct janitor janitor_hire(void (*chore)(void *context), void *context);
void janitor_dismiss(struct janitor *janitor);
