/* --pre and --post. */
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

int stat_run_hook(const char *option, const char *command, struct tacho_error *err)
{
	int code, status;
	pid_t pid;

	if (!command)
		return 0;
	code = spawn_shell(command, &pid);
	if (code != 0 || waitpid(pid, &status, 0) < 0)
		return error_system(err, code ?: errno, "cannot run the command of %s", option);
	if (WIFSIGNALED(status))
		return error_set(err, ECANCELED, "signal %d ended the command of %s",
				 WTERMSIG(status), option);
	if (WEXITSTATUS(status) != 0)
		return error_set(err, ECANCELED, "the command of %s failed with status %d", option,
				 WEXITSTATUS(status));
	return 0;
}
