/* Following threads with ptrace, only to be there when they start or exec. */
#pragma once

#include <sys/ptrace.h>

#include "capture/trace/room.h"

#define TRACEE_BIRTHS                                                                              \
	(PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC)

/* False before Linux 4.7, whose waitid() cannot wait for threads. */
bool tracee_can_be_awaited(void);

/* Lets @tid go on as if it were not traced. @status has the event above the signal's 8 bits. */
void tracee_resume(pid_t tid, int status, struct room_memory *memory);

/* At an exec: the id that the thread had, before it took the first thread's @tid. */
pid_t tracee_former_id(pid_t tid);

/* Whether the program at @path would gain privileges, which being traced by tacho withholds. */
bool tracee_loses_privileges(const char *path);

/* The same for the program that @pid has just started. */
bool tracee_lost_privileges(pid_t pid);
