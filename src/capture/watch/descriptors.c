#include "capture/watch/descriptors.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "capture/watch/peers.h"
#include "host/files.h"

/* An event loop's own few descriptors come first, and any socket among the rest decides. */
#define POLLED_LIMIT 32
#define SELECT_BITS 1024

struct descriptor_path {
	char text[64];
};

static struct descriptor_path path_of(struct task_id id, int fd)
{
	struct descriptor_path path;

	snprintf(path.text, sizeof(path.text), "/proc/%d/task/%d/fd/%d", id.pid, id.tid, fd);
	return path;
}

/* The file system may be the very thing that hangs, so this does not ask it anything. */
static bool read_status(const struct descriptor_path *path, struct statx *status)
{
	return statx(AT_FDCWD, path->text, AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, status) == 0;
}

static enum wait_kind judge_path(struct task_id id, int fd)
{
	struct descriptor_path path = path_of(id, fd);
	struct statx status;

	if (!read_status(&path, &status))
		return WAIT_DISK;
	return S_ISFIFO(status.stx_mode) || S_ISCHR(status.stx_mode) ? WAIT_PIPE : WAIT_DISK;
}

void descriptor_judge(struct task_id id, int fd, struct wait *wait)
{
	char link[PATH_MAX];
	ssize_t length = host_read_link(link, sizeof(link), HOST_TASKS, "%d/task/%d/fd/%d", id.pid,
					id.tid, fd);

	if (length < 0)
		return;
	if (link[0] == '/') {
		/* Of a long path, the end says most. */
		ssize_t excess = length - (ssize_t)sizeof(wait->object) + 1;

		wait->kind = judge_path(id, fd);
		text_copy(wait->object, sizeof(wait->object), link + max_of(excess, 0));
	} else if (text_after(link, "socket:")) {
		wait->kind = WAIT_NETWORK;
	} else if (text_after(link, "pipe:")) {
		wait->kind = WAIT_PIPE;
	} else if (strstr(link, "timerfd")) {
		wait->kind = WAIT_SLEEP;
	} else {
		wait->kind = strstr(link, "eventfd") ? WAIT_CONDITION : WAIT_SIGNAL;
	}
}

void descriptors_of_poll(struct task_id id, uint64_t address, uint64_t count, struct ids *fds)
{
	struct pollfd polled[POLLED_LIMIT];

	count = min_of(count, ARRAY_SIZE(polled));
	if (count == 0 || task_read_memory(id, address, polled, count * sizeof(polled[0])) < 0)
		return;
	for (size_t i = 0; i < count; i++)
		vec_push(fds, polled[i].fd);
}

void descriptors_of_select(struct task_id id, uint64_t count, uint64_t address, struct ids *fds)
{
	uint8_t bits[SELECT_BITS / CHAR_BIT];
	int limit = min_of((int)count, SELECT_BITS);

	if (limit <= 0 || !address ||
	    task_read_memory(id, address, bits, ((size_t)limit + CHAR_BIT - 1) / CHAR_BIT) < 0)
		return;
	for (int fd = 0; fd < limit && fds->len < POLLED_LIMIT; fd++)
		if (bits[fd / CHAR_BIT] >> (fd % CHAR_BIT) & 1)
			vec_push(fds, fd);
}

void descriptors_of_epoll(struct task_id id, int epoll_fd, struct ids *fds)
{
	char text[4096];

	host_read(text, sizeof(text), HOST_TASKS, "%d/task/%d/fdinfo/%d", id.pid, id.tid, epoll_fd);
	for (const char *at = text; fds->len < POLLED_LIMIT && (at = host_find_key(at, "tfd"));)
		vec_push(fds, (int)strtol(at, NULL, 10));
}

/* An event loop may wake itself through a socket pair, whose two ends are numbered in a row. */
static bool is_own_socket_pair(struct task_id id, int fd)
{
	struct descriptor_path first = path_of(id, fd), second = path_of(id, fd + 1);
	struct statx ends[2];
	char protocol[32] = "";

	return getxattr(first.text, "system.sockprotoname", protocol, sizeof(protocol) - 1) > 0 &&
	       text_after(protocol, "UNIX") && read_status(&first, &ends[0]) &&
	       read_status(&second, &ends[1]) && S_ISSOCK(ends[1].stx_mode) &&
	       ends[1].stx_ino == ends[0].stx_ino + 1;
}

static enum wait_kind judge_set(const bool seen[WAIT_KINDS], bool timed)
{
	if (seen[WAIT_NETWORK])
		return WAIT_NETWORK;
	if (seen[WAIT_OWN_SOCKET])
		return WAIT_OWN_SOCKET;
	/* An event loop with only a timer due still has pipes and eventfds to wake itself. */
	if (seen[WAIT_SLEEP] || (timed && (seen[WAIT_CONDITION] || !seen[WAIT_PIPE])))
		return WAIT_SLEEP;
	if (seen[WAIT_PIPE])
		return WAIT_PIPE;
	return seen[WAIT_CONDITION] ? WAIT_CONDITION : WAIT_SIGNAL;
}

void descriptors_judge_poll(struct task_id id, const struct ids *fds, bool timed,
			    struct peers *peers, struct wait *wait)
{
	bool seen[WAIT_KINDS] = { false };

	for (size_t i = 0; i < fds->len && !seen[WAIT_NETWORK]; i++) {
		struct wait one = { .kind = WAIT_OTHER };

		descriptor_judge(id, fds->at[i], &one);
		if (one.kind == WAIT_NETWORK && is_own_socket_pair(id, fds->at[i]))
			one.kind = WAIT_CONDITION;
		if (one.kind == WAIT_NETWORK) {
			peers_judge(peers, id, fds->at[i], &one);
			if (fds->len == 1)
				text_copy(wait->object, sizeof(wait->object), one.object);
		}
		seen[one.kind] = true;
	}
	wait->kind = judge_set(seen, timed);
}
