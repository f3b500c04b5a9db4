#include "capture/trace/undo.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include "capture/trace/detour.h"
#include "host/files.h"

/* No call moves more, however it ends. */
#define LONGEST_TRANSFER 0x7fff0000

static bool name_descriptor(const struct stop *stop, char *name, size_t size)
{
	return host_read_link(name, size, HOST_TASKS, "%d/task/%d/fd/%d", stop->id.pid,
			      stop->id.tid, (int)stop->arguments[0]) > 0;
}

/* These devices end a read early for a signal, and nothing is lost by reading them again. */
static bool is_endless_source(const struct stop *stop)
{
	char name[32];

	return name_descriptor(stop, name, sizeof(name)) &&
	       (text_equal(name, "/dev/zero") || text_equal(name, "/dev/urandom") ||
		text_equal(name, "/dev/random"));
}

/* Whether the descriptor is one on which the call would have waited until it was through. */
static bool would_have_waited(const struct stop *stop)
{
	char path[64], text[256] = "";
	struct stat about;

	snprintf(path, sizeof(path), "/proc/%d/fd/%d", stop->id.tid, (int)stop->arguments[0]);
	if (stat(path, &about) < 0 || S_ISREG(about.st_mode) || S_ISBLK(about.st_mode))
		return false;
	if (stop->call == SYS_recvfrom &&
	    (getxattr(path, "system.sockprotoname", text, sizeof(text) - 1) < 0 ||
	     !(text_after(text, "TCP") || text_equal(text, "UNIX-STREAM"))))
		return false;
	if (host_read(text, sizeof(text), HOST_TASKS, "%d/fdinfo/%d", stop->id.tid,
		      (int)stop->arguments[0]) < 0)
		return false;
	return !(strtoul(host_find_key(text, "flags") ?: "0", NULL, 8) & O_NONBLOCK) &&
	       (!S_ISCHR(about.st_mode) ||
		(name_descriptor(stop, text, sizeof(text)) &&
		 (text_after(text, "/dev/pts/") || text_after(text, "/dev/tty"))));
}

static bool skip_bytes(uint64_t *count, uint64_t done)
{
	bool some_left = done < *count;

	*count -= done;
	return some_left;
}

/* If more pieces are left than a detour takes, their number says so. */
static bool skip_pieces(const struct stop *stop, uint64_t address, size_t count,
			struct remainder *rest)
{
	struct iovec given[IOV_MAX];
	size_t size = count * sizeof(*given), done = (size_t)stop->result;

	if (count > IOV_MAX || task_copy_memory(stop->id, address, given, size) != size)
		return false;
	for (size_t i = 0; i < count; i++) {
		size_t skipped = min_of(done, given[i].iov_len);

		done -= skipped;
		if (skipped < given[i].iov_len && rest->piece_count++ < DETOUR_PIECES)
			rest->pieces[rest->piece_count - 1] =
				(struct iovec){ (char *)given[i].iov_base + skipped,
						given[i].iov_len - skipped };
	}
	return rest->piece_count;
}

/* Its address and its control data went with the first part. */
static bool skip_in_message(const struct stop *stop, struct remainder *rest)
{
	struct msghdr given;

	if (task_copy_memory(stop->id, stop->arguments[1], &given, sizeof(given)) !=
		    sizeof(given) ||
	    !skip_pieces(stop, (uintptr_t)given.msg_iov, given.msg_iovlen, rest))
		return false;
	rest->message.msg_iovlen = rest->piece_count;
	rest->in_message = true;
	return true;
}

/* False unless the call is one that goes on until it is through, and is not through. */
static bool find_remainder(const struct stop *stop, struct remainder *rest)
{
	const uint64_t special = MSG_DONTWAIT | MSG_OOB | MSG_PEEK | MSG_FASTOPEN | MSG_ZEROCOPY;
	uint64_t *arguments = rest->arguments, done = (uint64_t)stop->result;

	memcpy(arguments, stop->arguments, sizeof(rest->arguments));
	switch (stop->call) {
	case SYS_recvfrom:
	case SYS_sendto:
		if (arguments[3] & special ||
		    (stop->call == SYS_recvfrom && !(arguments[3] & MSG_WAITALL)))
			return false;
		__attribute__((fallthrough));
	case SYS_write:
		arguments[1] += done;
		return skip_bytes(&arguments[2], done);
	case SYS_sendfile:
		return skip_bytes(&arguments[3], done);
	case SYS_writev:
		skip_pieces(stop, arguments[1], arguments[2], rest);
		return (arguments[2] = rest->piece_count) != 0;
	case SYS_sendmsg:
		return !(arguments[2] & special) && skip_in_message(stop, rest);
	default:
		return false;
	}
}

static enum undo finish_transfer(struct stop *stop, struct room_memory *memory)
{
	struct remainder rest = { 0 };

	if (!find_remainder(stop, &rest) || !stop_call_is_fresh(stop))
		return UNDO_NEEDLESS;
	if (!stop_find_first_argument(stop))
		return UNDO_IMPOSSIBLE;
	if (!would_have_waited(stop) || stop_handler_is_due(stop))
		return UNDO_NEEDLESS;
	rest.arguments[0] = stop->arguments[0];
	return rest.piece_count <= DETOUR_PIECES && detour_start(stop, &rest, memory) ?
		       UNDO_DONE :
		       UNDO_IMPOSSIBLE;
}

static enum undo redo_read(struct stop *stop)
{
	bool is_read = stop->call == SYS_read;

	if ((uint64_t)stop->result >= stop->arguments[is_read ? 2 : 1] ||
	    !stop_call_is_fresh(stop) || !stop_find_first_argument(stop) ||
	    (is_read && !is_endless_source(stop)))
		return UNDO_NEEDLESS;
	stop_repeat(stop, false);
	return UNDO_FROM_START;
}

/*
 * The calls that signal(7) says a stop can fail, and their newer kin. The kernel repeats the others
 * by itself, so their EINTR is a handler's doing, or a driver's that may have acted already.
 */
static bool is_repeatable(const struct stop *stop)
{
	char name[32];

	switch (stop->call) {
	case SYS_semop:
	case SYS_semtimedop:
	case SYS_rt_sigtimedwait:
	case SYS_io_getevents:
		return true;
#ifdef SYS_epoll_wait
	case SYS_epoll_wait:
#endif
	case SYS_epoll_pwait:
	case SYS_epoll_pwait2:
	case SYS_io_uring_enter:
		return name_descriptor(stop, name, sizeof(name)) && text_after(name, "anon_inode:");
	case SYS_read:
	case SYS_readv:
	case SYS_write:
	case SYS_writev:
	case SYS_sendfile:
	case SYS_accept:
	case SYS_accept4:
	case SYS_connect:
	case SYS_recvfrom:
	case SYS_recvmsg:
	case SYS_recvmmsg:
	case SYS_sendto:
	case SYS_sendmsg:
	case SYS_sendmmsg:
		return name_descriptor(stop, name, sizeof(name)) && text_after(name, "socket:");
	default:
		return false;
	}
}

static enum undo redo_wait(struct stop *stop)
{
	if (!stop_call_is_fresh(stop))
		return UNDO_NEEDLESS;
	if (!stop_find_first_argument(stop))
		return UNDO_IMPOSSIBLE;
	if (!is_repeatable(stop))
		return UNDO_NEEDLESS;
	stop_repeat(stop, true);
	return UNDO_DONE;
}

enum undo undo_stop(struct stop *stop, struct room_memory *memory)
{
	if (stop->call == STOP_NO_CALL)
		return UNDO_NEEDLESS;
	if (stop->result == -EINTR)
		return redo_wait(stop);
	if (stop->result <= 0 || stop->result >= LONGEST_TRANSFER)
		return UNDO_NEEDLESS;
	if (stop->call == SYS_read || stop->call == SYS_getrandom)
		return redo_read(stop);
	return finish_transfer(stop, memory);
}
