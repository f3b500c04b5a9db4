#include "target/companion.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t companion_fork(const char *name)
{
	sigset_t all, given;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &given);

	pid_t pid = fork();

	/* On both sides, since either may run first. */
	if (pid >= 0)
		setpgid(pid, pid);
	if (pid == 0) {
		prctl(PR_SET_NAME, name);
		prctl(PR_SET_PDEATHSIG, COMPANION_SIGNAL);
	} else {
		pthread_sigmask(SIG_SETMASK, &given, NULL);
	}
	return pid;
}

/* Until that namespace has an init, older kernels leave the link to it dangling. */
static bool children_leave_namespace(void)
{
	const char *link = "/proc/self/ns/pid_for_children";
	struct stat theirs, own;

	if (stat(link, &theirs) < 0)
		return lstat(link, &theirs) == 0;
	return stat("/proc/self/ns/pid", &own) == 0 && own.st_ino != theirs.st_ino;
}

struct janitor janitor_hire(void (*chore)(void *context), void *context)
{
	/* After `unshare --pid` it could be the init, whose end ends every other child. */
	if (children_leave_namespace())
		return (struct janitor){ 0 };

	pid_t tacho = getpid(), pid = companion_fork("tacho-janitor");
	sigset_t death;

	if (pid != 0)
		return (struct janitor){ pid > 0 ? pid : 0 };
	sigemptyset(&death);
	sigaddset(&death, COMPANION_SIGNAL);
	while (getppid() == tacho)
		sigwaitinfo(&death, NULL);
	/* Without /proc it may be there all the same, where it has no parent to see. */
	if (getppid())
		chore(context);
	_exit(EXIT_SUCCESS);
}

void janitor_dismiss(struct janitor *janitor)
{
	if (!janitor->pid)
		return;
	kill(janitor->pid, SIGKILL);
	while (waitpid(janitor->pid, NULL, 0) < 0 && errno == EINTR)
		continue;
	janitor->pid = 0;
}
