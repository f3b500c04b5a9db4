#include "capture/watch/wait.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <stdio.h>
#include <sys/syscall.h>

#include "capture/watch/descriptors.h"
#include "capture/watch/peers.h"
#include "host/files.h"

/* What else must be looked at to know what a call waits for. */
enum clue {
	CLUE_NONE,
	CLUE_DESCRIPTOR, /* the first argument */
	CLUE_FUTEX,
	CLUE_FCNTL,
	CLUE_POLL,
	CLUE_SELECT,
	CLUE_EPOLL,
	CLUE_CHANNEL, /* the kernel function it sleeps in */
};

struct blocking_call {
	long number;
	const char *name;
	enum wait_kind kind; /* unless the clue says otherwise */
	enum clue clue;
	int timeout_argument; /* of a poll: its index, negated if it is a number and no pointer */
};

#define CALL(name, ...)                                                                            \
	{                                                                                          \
		SYS_##name, #name, __VA_ARGS__                                                     \
	}
#define ON_DESCRIPTOR(name) CALL(name, WAIT_DISK, CLUE_DESCRIPTOR)
#define ON_SOCKET(name) CALL(name, WAIT_NETWORK, CLUE_DESCRIPTOR)
#define ON_MEMORY(name) CALL(name, WAIT_LOCK, CLUE_CHANNEL)

/* clang-format off */
static const struct blocking_call blocking_calls[] = {
	{ TASK_IN_FAULT, "page fault", WAIT_DISK, CLUE_CHANNEL },
	CALL(futex, WAIT_CONDITION, CLUE_FUTEX),
	CALL(fcntl, WAIT_OTHER, CLUE_FCNTL),
	CALL(flock, WAIT_LOCK, CLUE_FCNTL),
	CALL(semop, WAIT_CONDITION), CALL(semtimedop, WAIT_CONDITION),
	CALL(nanosleep, WAIT_SLEEP), CALL(clock_nanosleep, WAIT_SLEEP),
	CALL(rt_sigsuspend, WAIT_SIGNAL), CALL(rt_sigtimedwait, WAIT_SIGNAL),
	CALL(wait4, WAIT_JOIN), CALL(waitid, WAIT_JOIN), CALL(clone, WAIT_JOIN),
	CALL(clone3, WAIT_JOIN),
	CALL(ppoll, WAIT_SLEEP, CLUE_POLL, 2), CALL(pselect6, WAIT_SLEEP, CLUE_SELECT, 4),
	CALL(epoll_pwait, WAIT_SLEEP, CLUE_EPOLL, -3), CALL(epoll_pwait2, WAIT_SLEEP, CLUE_EPOLL, 3),
	ON_DESCRIPTOR(read), ON_DESCRIPTOR(readv), ON_DESCRIPTOR(pread64), ON_DESCRIPTOR(preadv),
	ON_DESCRIPTOR(preadv2), ON_DESCRIPTOR(write), ON_DESCRIPTOR(writev),
	ON_DESCRIPTOR(pwrite64), ON_DESCRIPTOR(pwritev), ON_DESCRIPTOR(pwritev2),
	ON_DESCRIPTOR(fsync), ON_DESCRIPTOR(fdatasync), ON_DESCRIPTOR(sync_file_range),
	ON_DESCRIPTOR(syncfs), ON_DESCRIPTOR(fallocate), ON_DESCRIPTOR(ftruncate),
	ON_DESCRIPTOR(getdents64), ON_DESCRIPTOR(sendfile), ON_DESCRIPTOR(splice),
	ON_DESCRIPTOR(copy_file_range), ON_DESCRIPTOR(ioctl),
	ON_SOCKET(accept), ON_SOCKET(accept4), ON_SOCKET(connect), ON_SOCKET(recvfrom),
	ON_SOCKET(recvmsg), ON_SOCKET(recvmmsg), ON_SOCKET(sendto), ON_SOCKET(sendmsg),
	ON_SOCKET(sendmmsg),
	CALL(msgrcv, WAIT_PIPE), CALL(msgsnd, WAIT_PIPE), CALL(mq_timedreceive, WAIT_PIPE),
	CALL(mq_timedsend, WAIT_PIPE),
	CALL(openat, WAIT_DISK, CLUE_CHANNEL), CALL(close, WAIT_DISK, CLUE_CHANNEL),
	CALL(sync, WAIT_DISK), CALL(msync, WAIT_DISK), CALL(newfstatat, WAIT_DISK),
	CALL(statx, WAIT_DISK), CALL(unlinkat, WAIT_DISK), CALL(renameat, WAIT_DISK),
	CALL(renameat2, WAIT_DISK), CALL(mkdirat, WAIT_DISK), CALL(execve, WAIT_DISK),
	CALL(io_getevents, WAIT_DISK), CALL(io_pgetevents, WAIT_DISK), CALL(io_submit, WAIT_DISK),
	CALL(io_uring_enter, WAIT_DISK),
	ON_MEMORY(mmap), ON_MEMORY(munmap), ON_MEMORY(mremap), ON_MEMORY(mprotect),
	ON_MEMORY(madvise), ON_MEMORY(brk),
#ifdef SYS_poll /* the older calls, which arm64 never had */
	CALL(poll, WAIT_SLEEP, CLUE_POLL, -2), CALL(select, WAIT_SLEEP, CLUE_SELECT, 4),
	CALL(epoll_wait, WAIT_SLEEP, CLUE_EPOLL, -3),
	CALL(pause, WAIT_SIGNAL), CALL(vfork, WAIT_JOIN), CALL(open, WAIT_DISK, CLUE_CHANNEL),
	CALL(unlink, WAIT_DISK), CALL(rename, WAIT_DISK), CALL(mkdir, WAIT_DISK),
#endif
};

/* Parts of the names of kernel functions that sleep. The first match wins. */
static const struct {
	const char *part;
	enum wait_kind kind;
} channels[] = {
	{ "futex", WAIT_CONDITION }, { "semtimedop", WAIT_CONDITION },
	{ "nanosleep", WAIT_SLEEP }, { "timerfd", WAIT_SLEEP },
	{ "sigsuspend", WAIT_SIGNAL }, { "sigtimedwait", WAIT_SIGNAL }, { "pause", WAIT_SIGNAL },
	{ "do_wait", WAIT_JOIN }, { "kernel_clone", WAIT_JOIN }, { "fork", WAIT_JOIN },
	{ "pipe", WAIT_PIPE }, { "fifo", WAIT_PIPE }, { "wait_for_partner", WAIT_PIPE },
	{ "tty", WAIT_PIPE },
	{ "folio", WAIT_DISK }, { "on_page", WAIT_DISK }, { "lock_page", WAIT_DISK },
	{ "locks_lock", WAIT_LOCK }, { "setlk", WAIT_LOCK }, { "lock_mm", WAIT_LOCK },
	{ "do_user_addr_fault", WAIT_LOCK }, { "do_page_fault", WAIT_LOCK },
	{ "poll", WAIT_NETWORK }, { "do_select", WAIT_NETWORK }, { "inet_", WAIT_NETWORK },
	{ "tcp_", WAIT_NETWORK }, { "unix_", WAIT_NETWORK }, { "skb_", WAIT_NETWORK },
	{ "sock_", WAIT_NETWORK }, { "wait_woken", WAIT_NETWORK },
};
/* clang-format on */

static void judge_by_channel(struct task_id id, struct wait *wait)
{
	char function[128];

	/* The file says 0 when the function is hidden. */
	if (host_read(function, sizeof(function), HOST_TASKS, "%d/task/%d/wchan", id.pid, id.tid) <
	    2)
		return;
	if (!wait->call[0])
		text_copy(wait->call, sizeof(wait->call), function);
	for (size_t i = 0; i < ARRAY_SIZE(channels); i++) {
		if (strstr(function, channels[i].part)) {
			wait->kind = channels[i].kind;
			return;
		}
	}
}

/*
 * Locks, condition variables and joins all sleep on a futex, and differ in the value they expect.
 * A join expects the id of the thread. A lock expects 2 (contended), 3 (glibc's rwlock) or the
 * waiters bit; but so may a condition variable's counter. Libraries wait for those with a bitset,
 * so there the same value must be seen in two sleeps, between which a counter would have moved.
 */
static enum wait_kind judge_futex(struct task_id id, const struct task_call *call,
				  struct wait_memory *memory)
{
	const uint64_t own_frame = 4096; /* musl's condition variables expect 2 on the stack */
	uint64_t address = call->arguments[0];
	int operation = (int)call->arguments[1] & FUTEX_CMD_MASK;
	bool private = call->arguments[1] & FUTEX_PRIVATE_FLAG;
	int32_t expected = (int32_t)call->arguments[2];
	bool timed = call->arguments[3];
	char name[TASK_NAME_SIZE];

	if (operation == FUTEX_LOCK_PI || operation == FUTEX_LOCK_PI2)
		return WAIT_LOCK;
	if (!private && expected > 3 &&
	    host_read(name, sizeof(name), HOST_TASKS, "%d/task/%d/comm", id.pid, expected) >= 0)
		return WAIT_JOIN;
	if (operation == FUTEX_WAIT && address - call->stack_pointer > own_frame &&
	    (expected == 2 || expected < -1))
		return WAIT_LOCK;
	if (operation == FUTEX_WAIT_BITSET && !timed && (expected == 2 || expected == 3)) {
		uint64_t seen = address ^ (uint64_t)expected;

		if (memory->contended_futex == seen)
			return WAIT_LOCK;
		memory->contended_futex = seen;
	}
	return timed ? WAIT_TIMED_CONDITION : WAIT_CONDITION;
}

static bool poll_is_timed(const struct blocking_call *known, const struct task_call *call)
{
	if (known->timeout_argument < 0)
		return (int)call->arguments[-known->timeout_argument] >= 0;
	return call->arguments[known->timeout_argument] != 0;
}

static void judge_file_lock(struct task_id id, const struct task_call *call, struct wait *wait)
{
	if (call->number == SYS_fcntl && call->arguments[1] != F_SETLKW &&
	    call->arguments[1] != F_OFD_SETLKW)
		return;
	descriptor_judge(id, (int)call->arguments[0], wait);
	wait->kind = WAIT_LOCK;
}

static void follow_clue(struct task_id id, const struct blocking_call *known,
			const struct task_call *call, struct wait_memory *memory, struct wait *wait)
{
	auto_vec struct ids polled = { 0 };
	const uint64_t *arguments = call->arguments;

	switch (known->clue) {
	case CLUE_NONE:
		return;
	case CLUE_CHANNEL:
		judge_by_channel(id, wait);
		return;
	case CLUE_DESCRIPTOR:
		descriptor_judge(id, (int)arguments[0], wait);
		if (wait->kind == WAIT_NETWORK)
			peers_judge(memory->peers, id, (int)arguments[0], wait);
		return;
	case CLUE_FCNTL:
		judge_file_lock(id, call, wait);
		return;
	case CLUE_FUTEX:
		wait->kind = judge_futex(id, call, memory);
		if (wait->kind == WAIT_LOCK)
			snprintf(wait->object, sizeof(wait->object), "0x%" PRIx64, arguments[0]);
		return;
	case CLUE_POLL:
		descriptors_of_poll(id, arguments[0], arguments[1], &polled);
		break;
	case CLUE_SELECT:
		descriptors_of_select(id, arguments[0], arguments[1], &polled);
		descriptors_of_select(id, arguments[0], arguments[2], &polled);
		break;
	case CLUE_EPOLL:
		descriptors_of_epoll(id, (int)arguments[0], &polled);
		break;
	}
	descriptors_judge_poll(id, &polled, poll_is_timed(known, call), memory->peers, wait);
}

static const struct blocking_call *find_call(const struct task_call *call)
{
	/* A 32-bit program numbers its calls differently. */
	if ((call->stack_pointer | call->instruction) <= UINT32_MAX)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(blocking_calls); i++)
		if (blocking_calls[i].number == call->number)
			return &blocking_calls[i];
	return NULL;
}

int wait_identify(struct task_id id, char state, struct wait_memory *memory, struct wait *wait)
{
	struct task_call call;

	memset(wait, 0, sizeof(*wait));
	if (state == 'T' || state == 't') {
		wait->kind = WAIT_SIGNAL;
		text_copy(wait->call, sizeof(wait->call), WAIT_CALL_STOPPED);
		return 0;
	}

	int status = task_read_call(id, &call);
	bool denied = status == -EACCES || status == -EPERM;

	if (status < 0 && !denied)
		return -EAGAIN;

	const struct blocking_call *known = denied ? NULL : find_call(&call);

	if (known) {
		wait->kind = known->kind;
		text_copy(wait->call, sizeof(wait->call), known->name);
		follow_clue(id, known, &call, memory, wait);
	} else {
		/* Nearly all uninterruptible sleep is for a disk. */
		wait->kind = state == 'D' ? WAIT_DISK : WAIT_OTHER;
		judge_by_channel(id, wait);
	}
	return denied ? -EACCES : 0;
}
