#include "target/launch.h"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/error.h"

/* The statuses of a POSIX shell. */
#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNAL_BASE 128

const char *launch_find_program(const char *name, struct arena *arena)
{
	char *rest = arena_string(arena, getenv("PATH") ?: "/bin:/usr/bin");

	if (strchr(name, '/'))
		return access(name, F_OK) == 0 ? name : NULL;
	for (const char *directory; (directory = strsep(&rest, ":"));) {
		const char *path = arena_printf(arena, "%s/%s", *directory ? directory : ".", name);

		if (path && access(path, X_OK) == 0)
			return path;
	}
	return NULL;
}

_Noreturn static void exec_when_released(int gate, char **command, const struct signals *signals)
{
	char go;

	/* The gate closes unopened if tacho fails or dies; then the command must not run. */
	if (read(gate, &go, sizeof(go)) == sizeof(go)) {
		signals_restore(signals);
		execvp(command[0], command);

		int failure = errno;

		send(gate, &failure, sizeof(failure), MSG_NOSIGNAL);
	}
	_exit(STATUS_NOT_FOUND);
}

/* Each run reads the same from a file that is tacho's standard input. */
static void rewind_input(void)
{
	static off_t start = -1;

	start = start < 0 ? lseek(STDIN_FILENO, 0, SEEK_CUR) : lseek(STDIN_FILENO, start, SEEK_SET);
}

int launch_prepare(struct launch *launch, char **command, const struct signals *signals,
		   struct tacho_error *err)
{
	int ends[2];

	rewind_input();
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot start %s", command[0]);

	auto_close int ours = ends[0];
	auto_close int theirs = ends[1];
	pid_t pid = fork();

	if (pid < 0)
		return error_errno(err, "cannot start %s", command[0]);
	if (pid == 0) {
		close(ours);
		exec_when_released(theirs, command, signals);
	}
	*launch = (struct launch){ .pid = pid, .gate = take_fd(&ours), .program = command[0] };
	return 0;
}

static int explain_failed_exec(const char *program, int failure, struct tacho_error *err)
{
	bool searched = !strchr(program, '/');
	bool exists = access(program, F_OK) == 0;

	if (failure == ENOENT && searched)
		error_describe(err, failure, "cannot run %s: command not found", program);
	else
		error_describe_system(err, failure, "cannot run %s", program);

	if (failure == ENOENT && exists && searched)
		error_remedy(err, "to run the file in this directory, write ./%s", program);
	else if (failure == ENOENT && exists)
		error_remedy(err, "the file exists, but its interpreter or loader does not");
	return -failure;
}

int launch_release(struct launch *launch, struct target_outcome *outcome, struct tacho_error *err)
{
	auto_close int gate = take_fd(&launch->gate);
	int failure;

	if (send(gate, "", 1, MSG_NOSIGNAL) < 0)
		return error_errno(err, "cannot start %s", launch->program);
	/* A successful exec closes the other end. */
	if (recv(gate, &failure, sizeof(failure), 0) != sizeof(failure))
		return 0;
	outcome->launch_failed = true;
	outcome->exit_status = failure == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	return explain_failed_exec(launch->program, failure, err);
}

void launch_check(const struct launch *launch, struct target_outcome *outcome)
{
	siginfo_t info = { 0 };
	struct rusage usage;

	/* libc's waitid() lacks the system call's last argument. */
	if (syscall(SYS_waitid, P_PID, launch->pid, &info, WEXITED | WNOHANG | WNOWAIT, &usage) <
		    0 ||
	    info.si_pid == 0 || info.si_code == CLD_TRAPPED) /* stopped for a sample */
		return;
	outcome->command_ended = true;
	outcome->usage = usage;
	outcome->signal = info.si_code == CLD_EXITED ? 0 : info.si_status;
	outcome->exit_status =
		outcome->signal ? STATUS_SIGNAL_BASE + outcome->signal : info.si_status;
}

void launch_close(struct launch *launch)
{
	bool held = launch->gate >= 0;

	if (!launch->pid)
		return;
	if (held)
		close(take_fd(&launch->gate));
	waitpid(launch->pid, NULL, held ? 0 : WNOHANG);
	launch->pid = 0;
}
