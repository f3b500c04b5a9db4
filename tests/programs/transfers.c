/*
 * usage: transfers MILLISECONDS
 *
 * Sends large blocks to a child in every way, for so much CPU time, and prints what went wrong. It
 * says "ready" when it has begun, and SIGTERM ends it sooner.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SIZE (2 << 20)

static char block[SIZE], copy[SIZE];
static struct iovec pieces[] = { { block, 100 },
				 { block + 100, SIZE / 2 },
				 { NULL, 0 },
				 { block + 100 + SIZE / 2, SIZE / 2 - 100 } };

static int read_block(int fd)
{
	ssize_t got = 1;

	for (size_t at = 0; at < SIZE && got > 0; at += (size_t)got)
		got = read(fd, copy + at, SIZE - at);
	return got > 0;
}

static void receive(int pipe_end, int socket_end)
{
	long wrong = 0;

	for (int turn = 0; turn % 4 < 2 ? read_block(pipe_end) : 1; turn++) {
		if (turn % 4 >= 2)
			wrong += recv(socket_end, copy, SIZE, MSG_WAITALL) != SIZE;
		wrong += memcmp(block, copy, SIZE) != 0;
	}
	printf("wrong blocks %ld, ", wrong);
	exit(0);
}

static int is_whole(ssize_t sent)
{
	if (sent != SIZE) {
		printf("a call sent %zd bytes\n", sent);
		exit(1);
	}
	return 1;
}

static int is_asked_to_end(void)
{
	sigset_t waiting;

	return sigpending(&waiting) == 0 && sigismember(&waiting, SIGTERM);
}

int main(int argc, char **argv)
{
	const struct msghdr message = { .msg_iov = pieces, .msg_iovlen = 4 };
	int pipe_ends[2], socket_ends[2];
	sigset_t ending;
	long sent = 0;

	for (size_t i = 0; i < SIZE; i++)
		block[i] = (char)(i * i / 251);
	sigemptyset(&ending);
	sigaddset(&ending, SIGTERM);
	sigprocmask(SIG_BLOCK, &ending, NULL);
	if (argc != 2 || pipe(pipe_ends) < 0 ||
	    socketpair(AF_UNIX, SOCK_STREAM, 0, socket_ends) < 0)
		return 2;
	if (fork() == 0) {
		close(pipe_ends[1]);
		close(socket_ends[1]);
		receive(pipe_ends[0], socket_ends[0]);
	}
	dprintf(STDOUT_FILENO, "ready\n");
	while (clock() < strtol(argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000) &&
	       !is_asked_to_end()) {
		sent += is_whole(write(pipe_ends[1], block, SIZE));
		sent += is_whole(writev(pipe_ends[1], pieces, 4));
		sent += is_whole(send(socket_ends[1], block, SIZE, 0));
		sent += is_whole(sendmsg(socket_ends[1], &message, 0));
	}
	close(pipe_ends[1]);
	wait(NULL);
	puts(sent ? "all sent" : "none sent");
	return 0;
}
