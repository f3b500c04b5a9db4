#include "capture/trace/tracee.h"

#include <errno.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "capture/trace/undo.h"
#include "host/access.h"

bool tracee_can_be_awaited(void)
{
	siginfo_t info;

	return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL | __WNOTHREAD) == 0 ||
	       errno == ECHILD;
}

/*
 * A wait that is repeated starts its time anew, and a read its bytes. A stream of signals would
 * never let either end.
 */
static bool would_start_anew(const struct stop *stop)
{
	bool is_epoll = stop->call == SYS_epoll_pwait;

#ifdef SYS_epoll_wait
	is_epoll |= stop->call == SYS_epoll_wait;
#endif
	if (stop->result > 0)
		return stop->call == SYS_read || stop->call == SYS_getrandom;
	return stop->result == -EINTR && (!is_epoll || (int)stop->arguments[3] >= 0);
}

/* The kernel drops a signal that is ignored, such as SIGCHLD, but wakes a traced thread for it. */
static void hide_signal(pid_t tid, int signal, struct room_memory *memory)
{
	struct stop stop;

	if (stop_read((struct task_id){ task_process_of(tid), tid }, signal, &stop) &&
	    !would_start_anew(&stop))
		undo_stop(&stop, memory);
}

void tracee_resume(pid_t tid, int status, struct room_memory *memory)
{
	int event = status >> 8, signal = status & 0xff;

	if (!event)
		hide_signal(tid, signal, memory);
	/* Job control has stopped it, so it stays stopped until it is sent SIGCONT. */
	if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
		ptrace(PTRACE_LISTEN, tid, 0L, 0L);
	else
		ptrace(PTRACE_CONT, tid, 0L, (long)(event ? 0 : signal));
}

pid_t tracee_former_id(pid_t tid)
{
	unsigned long former = (unsigned long)tid;

	ptrace(PTRACE_GETEVENTMSG, tid, 0L, &former);
	return (pid_t)former;
}

bool tracee_loses_privileges(const char *path)
{
	struct stat program;

	if (stat(path, &program) < 0)
		return false;

	bool gains = (program.st_mode & S_ISUID && program.st_uid != geteuid()) ||
		     (program.st_mode & S_ISGID && program.st_gid != getegid()) ||
		     getxattr(path, "security.capability", NULL, 0) > 0;

	return gains && !access_capable(CAP_SYS_PTRACE);
}

bool tracee_lost_privileges(pid_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/exe", pid);
	return tracee_loses_privileges(path);
}
