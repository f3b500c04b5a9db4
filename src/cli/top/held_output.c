#include "cli/top/held_output.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "host/files.h"
#include "target/companion.h"

/* More than any terminal can scroll back to. Past it, the older half goes. */
#define HELD_LIMIT (64 << 20)
#define BLOCK_SIZE (64 << 10) /* all that a pipe holds */

struct holder {
	struct VEC_OF(char) held;
	bool overflowed;
	bool released;
};

static void show(struct holder *holder)
{
	static const char gap[] = "tacho: the command's earlier output was too long to keep\n";

	if (holder->overflowed)
		file_write_all(STDOUT_FILENO, gap, strlen(gap));
	file_write_all(STDOUT_FILENO, holder->held.at, holder->held.len);
	holder->held.len = 0;
	holder->overflowed = false;
}

/* False once nothing can write to @pipe. */
static bool take(struct holder *holder, int pipe)
{
	char block[BLOCK_SIZE];
	ssize_t got = read(pipe, block, sizeof(block));
	size_t half = holder->held.len / 2;

	if (got <= 0)
		return false;
	if (holder->held.len >= HELD_LIMIT) {
		memmove(holder->held.at, holder->held.at + half, holder->held.len -= half);
		holder->overflowed = true;
	}

	char *room = vec_extend(&holder->held, (size_t)got);

	if (room)
		memcpy(room, block, (size_t)got);
	holder->overflowed |= !room;
	return true;
}

/*
 * A byte from tacho asks for the output, and is answered. So does the closing of @control, once
 * tacho is dead and its janitor has given the terminal back.
 */
_Noreturn static void hold(int pipe, int control)
{
	struct pollfd fds[] = { { pipe, POLLIN }, { control, POLLIN } };
	struct holder holder = { 0 };
	char asked;

	while ((fds[0].fd >= 0 || !holder.released) && poll(fds, ARRAY_SIZE(fds), -1) > 0) {
		if (fds[0].revents && !take(&holder, pipe))
			fds[0].fd = -1;
		holder.released |= fds[1].revents != 0;
		if (holder.released)
			show(&holder);
		if (fds[1].revents &&
		    (read(control, &asked, 1) != 1 || send(control, &asked, 1, MSG_NOSIGNAL) != 1))
			fds[1].fd = -1;
	}
	_exit(EXIT_SUCCESS);
}

/* It may outlive tacho by long, and must keep no caller's pipe, lock or mount busy meanwhile. */
static void let_go_of_all_but(int pipe, int control)
{
	auto_vec struct ids open = { 0 };

	host_list_ids(&open, HOST_TASKS, "self/fd");
	vec_for_each(fd, &open)
		if (*fd != STDOUT_FILENO && *fd != pipe && *fd != control)
			close(*fd);
	if (chdir("/") < 0)
		return;
}

/* Gives the descriptor for the command to write to, or a negative errno. */
static int start_holder(struct held_output *held)
{
	int output[2], control[2];

	if (pipe2(output, O_CLOEXEC) < 0)
		return -errno;

	auto_close int from_command = output[0];
	auto_close int to_holder = output[1];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control) < 0)
		return -errno;

	auto_close int ours = control[0];
	auto_close int theirs = control[1];
	pid_t holder = companion_fork("tacho-output");

	if (holder < 0)
		return -errno;
	if (holder == 0) {
		close(to_holder);
		close(ours);
		let_go_of_all_but(from_command, theirs);
		hold(from_command, theirs);
	}
	held->holder = holder;
	held->control = take_fd(&ours);
	return take_fd(&to_holder);
}

int held_output_divert(struct held_output *held, struct tacho_error *err)
{
	auto_close int output = start_holder(held);
	int ends[2];

	if (output < 0 || pipe2(ends, O_CLOEXEC) < 0)
		return error_system(err, output < 0 ? -output : errno,
				    "cannot hold the command's output");

	auto_close int nothing = ends[0];

	close(ends[1]);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		int saved = isatty(fd) ? fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;

		if (saved < 0)
			continue;
		held->saved[fd] = saved;
		dup2(fd == STDIN_FILENO ? nothing : output, fd);
	}
	return 0;
}

void held_output_restore(struct held_output *held)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (!held->saved[fd])
			continue;
		dup2(held->saved[fd], fd);
		close(held->saved[fd]);
		held->saved[fd] = 0;
	}
}

void held_output_release(struct held_output *held)
{
	char answer;

	if (held->holder && send(held->control, "", 1, MSG_NOSIGNAL) == 1)
		recv(held->control, &answer, 1, 0);
}

void held_output_close(struct held_output *held)
{
	if (!held->holder)
		return;
	held_output_release(held);
	close(held->control);
	waitpid(held->holder, NULL, WNOHANG);
	held->holder = 0;
}
