/* Following threads with ptrace, only to be there when they start. */
#pragma once

#include <signal.h>
#include <sys/ptrace.h>

#define TRACEE_BIRTHS (PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK)

/* Lets @tid go on as if it were not traced. @stop has the event above the signal's 8 bits. */
static inline void tracee_resume(pid_t tid, int stop)
{
	int event = stop >> 8, signal = stop & 0xff;

	/* Job control has stopped it, so it stays stopped until it is sent SIGCONT. */
	if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
		ptrace(PTRACE_LISTEN, tid, 0L, 0L);
	else
		ptrace(PTRACE_CONT, tid, 0L, (long)(event ? 0 : signal));
}
