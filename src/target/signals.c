#include "target/signals.h"

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "base/error.h"

/*
 * The kernel does not say whether a signal went to a process or to its group. So an idle child
 * stays in the group with the same signals blocked, and answers whether it has one pending too.
 * A group is signalled youngest first, so the witness has it before tacho can ask.
 */
_Noreturn static void serve_as_witness(int fd)
{
	const struct timespec at_once = { 0 };
	int number;

	prctl(PR_SET_NAME, "tacho-signals");
	while (read(fd, &number, sizeof(number)) == sizeof(number)) {
		sigset_t asked;

		sigemptyset(&asked);
		sigaddset(&asked, number);

		bool pending = sigtimedwait(&asked, NULL, &at_once) == number;

		send(fd, &pending, sizeof(pending), MSG_NOSIGNAL);
	}
	_exit(0);
}

static void bury_witness(struct signals *signals)
{
	signals_dismiss_witness(signals);
	if (signals->witness)
		waitpid(signals->witness, NULL, 0);
	signals->witness = 0;
}

int signals_call_witness(struct signals *signals, struct tacho_error *err)
{
	int ends[2];

	bury_witness(signals);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot start a process");

	auto_close int ours = ends[0];
	auto_close int theirs = ends[1];
	pid_t witness = fork();

	if (witness < 0)
		return error_errno(err, "cannot start a process");
	if (witness == 0) {
		close(ours);
		serve_as_witness(theirs);
	}
	signals->witness = witness;
	signals->witness_fd = take_fd(&ours);
	return 0;
}

static bool witness_has(const struct signals *signals, int number)
{
	bool pending = false;

	/* It may have been stopped with the group, and tacho continued alone. */
	if (signals->witness_fd >= 0 && kill(signals->witness, SIGCONT) == 0 &&
	    send(signals->witness_fd, &number, sizeof(number), MSG_NOSIGNAL) > 0)
		recv(signals->witness_fd, &pending, sizeof(pending), 0);
	return pending;
}

int signals_take(struct signals *signals, bool for_command, struct tacho_error *err)
{
	struct sigaction hangup;
	sigset_t taken;

	*signals = (struct signals){ .witness_fd = -1 };
	sigemptyset(&taken);
	sigaddset(&taken, SIGINT);
	sigaddset(&taken, SIGTERM);
	sigaddset(&taken, SIGXFSZ); /* the write then fails, and says why */
	sigaction(SIGHUP, NULL, &hangup);
	if (hangup.sa_handler != SIG_IGN)
		sigaddset(&taken, SIGHUP);
	if (for_command) {
		sigaddset(&taken, SIGCHLD);
		sigaddset(&taken, SIGQUIT);
		sigaddset(&taken, SIGUSR1);
		sigaddset(&taken, SIGUSR2);
		/* A closed pipe must fail a write, not orphan the command. */
		sigaddset(&taken, SIGPIPE);
	}
	signals->taken = taken;
	signals->fd = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals->fd < 0)
		return error_errno(err, "cannot watch for signals");
	sigprocmask(SIG_BLOCK, &taken, &signals->given_mask);
	/* While SIGCHLD is ignored, the kernel discards the command's exit status. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP },
		  &signals->given_child_action);
	return 0;
}

void signals_take_suspension(struct signals *signals, bool take)
{
	sigset_t suspension;

	if (sigismember(&signals->given_mask, SIGTSTP))
		return;
	sigemptyset(&suspension);
	sigaddset(&suspension, SIGTSTP);
	(take ? sigaddset : sigdelset)(&signals->taken, SIGTSTP);
	signalfd(signals->fd, &signals->taken, 0);
	pthread_sigmask(take ? SIG_BLOCK : SIG_UNBLOCK, &suspension, NULL);
}

void signals_restore(const struct signals *signals)
{
	sigaction(SIGCHLD, &signals->given_child_action, NULL);
	sigprocmask(SIG_SETMASK, &signals->given_mask, NULL);
}

void signals_dismiss_witness(struct signals *signals)
{
	if (signals->witness_fd < 0)
		return;
	kill(signals->witness, SIGKILL);
	close(take_fd(&signals->witness_fd));
}

void signals_release(struct signals *signals)
{
	struct signalfd_siginfo late;

	bury_witness(signals);
	/* One that came during the report would otherwise replace the command's exit status. */
	while (read(signals->fd, &late, sizeof(late)) > 0)
		;
	close(signals->fd);
	signals_restore(signals);
}

bool signals_next(struct signals *signals, struct arrival *arrival)
{
	struct signalfd_siginfo info;

	if (read(signals->fd, &info, sizeof(info)) != sizeof(info))
		return false;
	*arrival = (struct arrival){ .number = (int)info.ssi_signo, .sender = (pid_t)info.ssi_pid };
	arrival->whole_group = arrival->number != SIGCHLD && arrival->number != SIGTSTP &&
			       witness_has(signals, arrival->number);
	return true;
}
