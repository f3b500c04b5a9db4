#include "capture/watch/peers.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "base/cleanup.h"
#include "base/text.h"
#include "host/files.h"

#define FIRST_EPHEMERAL_PORT 32768

struct end {
	char host[INET6_ADDRSTRLEN];
	uint16_t port;
};

static void add_port(struct port_set *set, uint16_t port)
{
	set->words[port / 64] |= UINT64_C(1) << port % 64;
}

static bool has_port(const struct port_set *set, uint16_t port)
{
	return set->words[port / 64] >> port % 64 & 1;
}

/* Under cgroup v1, a socket takes the traffic class and priority of whoever borrows it. */
static bool would_reclassify(pid_t pid)
{
	char theirs[4096], ours[sizeof(theirs)];

	if (host_read(theirs, sizeof(theirs), HOST_TASKS, "%d/cgroup", pid) < 0 ||
	    !strstr(theirs, "net_"))
		return false;
	return host_read(ours, sizeof(ours), HOST_TASKS, "self/cgroup") < 0 ||
	       !text_equal(ours, theirs);
}

static int borrow_socket(pid_t pid, int fd)
{
	auto_close int process = would_reclassify(pid) ? -1 : (int)syscall(SYS_pidfd_open, pid, 0);

	return process < 0 ? -1 : (int)syscall(SYS_pidfd_getfd, process, fd, 0);
}

static int socket_option(int socket, int name)
{
	int value = 0;

	getsockopt(socket, SOL_SOCKET, name, &value, &(socklen_t){ sizeof(value) });
	return value;
}

/* False unless it is an Internet address. */
static bool read_end(int socket, __typeof__(getsockname) *get, struct end *end)
{
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} address = { 0 };

	if (get(socket, &address.any, &(socklen_t){ sizeof(address) }) < 0)
		return false;

	bool v4 = address.any.sa_family == AF_INET;

	end->port = ntohs(v4 ? address.v4.sin_port : address.v6.sin6_port);
	return inet_ntop(address.any.sa_family,
			 v4 ? (void *)&address.v4.sin_addr : &address.v6.sin6_addr, end->host,
			 sizeof(end->host));
}

static void name_service(const struct end *end, struct wait *wait)
{
	bool bracketed = strchr(end->host, ':');

	snprintf(wait->object, sizeof(wait->object), "%s%s%s:%u", bracketed ? "[" : "", end->host,
		 bracketed ? "]" : "", end->port);
}

static void judge_internet(struct peers *peers, int socket, struct wait *wait)
{
	struct end own, other;

	if (!read_end(socket, getsockname, &own))
		return;

	bool connected = read_end(socket, getpeername, &other);
	bool local = connected && text_equal(own.host, other.host);

	add_port(&peers->held, own.port);
	if (!connected)
		add_port(&peers->listening, own.port);
	if (local)
		add_port(&peers->called, other.port);

	bool serves = !connected || has_port(&peers->listening, own.port) ||
		      (own.port < FIRST_EPHEMERAL_PORT && other.port >= FIRST_EPHEMERAL_PORT);

	name_service(serves ? &own : &other, wait);
	if ((local && has_port(&peers->held, other.port)) ||
	    ((local || !connected) && has_port(&peers->called, own.port)))
		wait->kind = WAIT_OWN_SOCKET;
}

/* A listening socket reports its own process as the peer. */
static void judge_local(const struct peers *peers, int socket, struct wait *wait)
{
	struct ucred peer = { 0 };

	getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) });
	if (peer.pid > 0 && !socket_option(socket, SO_ACCEPTCONN) &&
	    map_find(peers->processes, (uint64_t)peer.pid))
		wait->kind = WAIT_OWN_SOCKET;
}

void peers_judge(struct peers *peers, struct task_id id, int fd, struct wait *wait)
{
	auto_close int socket = borrow_socket(id.pid, fd);

	if (socket < 0)
		return;
	if (socket_option(socket, SO_DOMAIN) == AF_UNIX)
		judge_local(peers, socket, wait);
	else
		judge_internet(peers, socket, wait);
}
