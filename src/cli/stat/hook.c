/* --pre and --post. */
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "base/error.h"
#include "cli/stat/stat.h"

/* Between runs tacho has signals blocked, which the shell must not inherit. */
static int spawn_shell(const char *command, pid_t *pid)
{
	char *words[] = { "sh", "-c", (char *)command, NULL };
	posix_spawnattr_t attributes;
	sigset_t none;

	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

	int code = posix_spawn(pid, "/bin/sh", NULL, &attributes, words, environ);

	posix_spawnattr_destroy(&attributes);
	return code;
}

/* 0 or an errno. While SIGCHLD is ignored, the kernel would discard the @status. */
static int run_shell(const char *command, const struct rlimit *descriptors, int *status)
{
	struct sigaction child_action;
	struct rlimit raised;
	pid_t pid;

	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP },
		  &child_action);
	getrlimit(RLIMIT_NOFILE, &raised);
	setrlimit(RLIMIT_NOFILE, descriptors);

	int code = spawn_shell(command, &pid) ?: waitpid(pid, status, 0) < 0 ? errno : 0;

	setrlimit(RLIMIT_NOFILE, &raised);
	sigaction(SIGCHLD, &child_action, NULL);
	return code;
}

int stat_run_hook(const char *option, const char *command, const struct rlimit *descriptors,
		  struct tacho_error *err)
{
	int status = 0, code = command ? run_shell(command, descriptors, &status) : 0;

	if (code != 0)
		return error_system(err, code, "cannot run the command of %s", option);
	if (WIFSIGNALED(status))
		return error_set(err, ECANCELED, "signal %d ended the command of %s",
				 WTERMSIG(status), option);
	if (WEXITSTATUS(status) != 0)
		return error_set(err, ECANCELED, "the command of %s failed with status %d", option,
				 WEXITSTATUS(status));
	return 0;
}
