/* Who is at the other end of the sockets that a program waits on. */
#pragma once

#include "base/map.h"
#include "capture/watch/wait.h"

struct port_set {
	uint64_t words[(UINT16_MAX + 1) / 64];
};

/* What the program's waits have shown so far. Starts zeroed, but for the first. */
struct peers {
	const struct map *processes; /* the program's, by pid */
	struct port_set held;	     /* its own ends */
	struct port_set listening;
	struct port_set called; /* the other ends, on this host */
};

/*
 * Gives a wait on the socket @fd the address of the service, and makes it WAIT_OWN_SOCKET if the
 * program is at both ends. Leaves it alone where the socket cannot be examined, as before
 * Linux 5.6.
 */
void peers_judge(struct peers *peers, struct task_id id, int fd, struct wait *wait);
