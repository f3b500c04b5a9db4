/*
 * One loop that counts and answers HTTP requests. libevent's struct event is not tacho's, so this
 * folder knows of the counting only through a callback.
 */
#pragma once

#include "analysis/live/board.h"
#include "net/server/address.h"

#define SERVER_STOP UINT64_MAX

struct server_task {
	const struct board *board;
	/* Goes before any client. Gives the nanoseconds until its next call, or SERVER_STOP. */
	uint64_t (*wake)(void *context);
	void *context;
	int wake_fd; /* it is also called when this is readable */
};

/*
 * Serves on the socket *@fd, which it takes over. If @address, to which that is bound, is a
 * loopback one, so must be the Host of a request.
 */
int server_run(int *fd, const struct address *address, const struct server_task *task,
	       struct tacho_error *err);
