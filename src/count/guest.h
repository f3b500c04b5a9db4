/* What code that runs inside the user's program has to mind: errno, cancellation, threads, fork. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/cleanup.h"

/* Reached without a call, even in the shared library. */
#define QUICK_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/*
 * The calling thread's number, or 0 before guest_number_thread(). Unlike a thread id or a
 * pthread_t it is never used again, and a forked child does not keep it.
 */
extern QUICK_THREAD_LOCAL uint64_t guest_thread;

uint64_t guest_number_thread(void);

/* Whether @thread was numbered before a fork, and so belongs to an ancestor of this process. */
bool guest_is_ancestor(uint64_t thread);

static inline void restore_errno(const int *saved)
{
	errno = *saved;
}

static inline int forbid_cancellation(void)
{
	int state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	return state;
}

static inline void restore_cancellation(const int *state)
{
	pthread_setcancelstate(*state, NULL);
}

/* Both hold until the end of the scope. */
#define KEEP_ERRNO __attribute__((unused)) auto_call(restore_errno) const int kept_errno = errno
#define FORBID_CANCELLATION                                                                        \
	__attribute__((unused)) auto_call(restore_cancellation) const int kept_cancellation =      \
		forbid_cancellation()

/* Zeroed, and touched, so that using it later adds no page fault to a count. Or NULL. */
void *guest_allocate(size_t size);
