/* What a blocked thread is waiting for. */
#pragma once

#include "host/task.h"

enum wait_kind {
	WAIT_DISK,
	WAIT_LOCK,
	WAIT_OTHER,
	WAIT_NETWORK,
	WAIT_SLEEP,
	WAIT_PIPE, /* or a terminal or other device */
	WAIT_TIMED_CONDITION,
	WAIT_SIGNAL,	 /* which includes being stopped */
	WAIT_CONDITION,	 /* a futex that is not known to be a lock */
	WAIT_JOIN,	 /* for a thread or a child to end */
	WAIT_OWN_SOCKET, /* with the program itself at the other end */
	WAIT_KINDS,
};

#define WAIT_CALL_STOPPED "stopped"

/* Equal waits are equal bytes. */
struct wait {
	enum wait_kind kind;
	char call[28];	  /* the system call, or failing that the kernel function */
	char object[160]; /* a path, a socket or a lock's address; may be empty */
};

struct peers;

/* What one look at a thread leaves for the next. */
struct wait_memory {
	struct peers *peers; /* shared by all threads */
	uint64_t contended_futex;
};

/*
 * Describes the wait of a thread whose stat file gave @state; call it once for each time the
 * thread blocks. -EAGAIN if it no longer waits. -EACCES if its system call may not be read: @wait
 * is then judged from the kernel function it sleeps in, which tells less.
 */
int wait_identify(struct task_id id, char state, struct wait_memory *memory, struct wait *wait);
