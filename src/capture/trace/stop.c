#include "capture/trace/stop.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "host/files.h"

#ifdef __x86_64__

#define COMPAT_IP 12

/* Results that the kernel turns into another attempt at the call, on the way to user space. */
#define RESTART_ALWAYS (-513LL)
#define RESTART_UNLESS_HANDLED (-514LL)

static void take_registers(struct stop *stop)
{
	const struct user_regs_struct *r = &stop->raw;
	const uint64_t ordered[] = { r->rax, r->rbx, r->rcx, r->rdx, r->rsi, r->rdi,
				     r->rbp, r->rsp, r->rip, r->r8,  r->r9,  r->r10,
				     r->r11, r->r12, r->r13, r->r14, r->r15 };

	memcpy(stop->registers, ordered, sizeof(ordered));
	stop->register_count = ARRAY_SIZE(ordered);
	stop->instruction = r->rip;
	stop->stack_pointer = r->rsp;
	stop->call = max_of((long)r->orig_rax, (long)STOP_NO_CALL);
}

/* These devices end a read early for a signal, and nothing is lost by reading them again. */
static bool reads_endless_source(const struct stop *stop)
{
	char path[32];

	if (stop->call != SYS_read ||
	    host_read_link(path, sizeof(path), HOST_TASKS, "%d/task/%d/fd/%d", stop->id.pid,
			   stop->id.tid, (int)stop->raw.rdi) < 0)
		return false;
	return text_equal(path, "/dev/zero") || text_equal(path, "/dev/urandom") ||
	       text_equal(path, "/dev/random");
}

bool stop_undo(struct stop *stop)
{
	struct user_regs_struct *r = &stop->raw;
	bool redo = (long)r->rax > 0 &&
		    (stop->call == SYS_getrandom ? r->rax < r->rsi :
						   r->rax < r->rdx && reads_endless_source(stop));
	/* close() has given up its descriptor whatever it returns. */
	bool failed =
		(long)r->rax == -EINTR && stop->call != STOP_NO_CALL && stop->call != SYS_close;

	if (redo || failed) {
		r->rax = (unsigned long long)(redo ? RESTART_ALWAYS : RESTART_UNLESS_HANDLED);
		ptrace(PTRACE_SETREGS, stop->id.tid, NULL, r);
	}
	return redo;
}

#else

#define COMPAT_IP 15
#define SUPERVISOR_CALL 0xd4000001

/* The kernel has forgotten the call by now, and may have moved back to repeat it. */
static void take_registers(struct stop *stop)
{
	const struct user_regs_struct *r = &stop->raw;
	uint64_t around = (uint64_t)ptrace(PTRACE_PEEKTEXT, stop->id.tid, r->pc - 4, NULL);

	memcpy(stop->registers, r, sizeof(stop->registers));
	stop->register_count = ARRAY_SIZE(stop->registers);
	stop->instruction = r->pc;
	stop->stack_pointer = r->sp;
	if ((uint32_t)around == SUPERVISOR_CALL || around >> 32 == SUPERVISOR_CALL)
		stop->call = (long)r->regs[8];
}

/* The result has replaced the first argument, and ptrace does not show the kernel's copy of it. */
bool stop_undo(struct stop *stop)
{
	return false;
}

#endif

bool stop_read(struct task_id id, struct stop *stop)
{
	struct iovec set = { &stop->raw, sizeof(stop->raw) };
	uint32_t compat[COMPAT_IP + 1];

	*stop = (struct stop){ .id = id, .call = STOP_NO_CALL };
	if (ptrace(PTRACE_GETREGSET, id.tid, NT_PRSTATUS, &set) < 0)
		return false;
	memcpy(compat, &stop->raw, sizeof(compat));
	if (set.iov_len == sizeof(stop->raw))
		take_registers(stop);
	else
		stop->instruction = compat[COMPAT_IP];
	return true;
}
