#include "capture/trace/stop.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "base/cleanup.h"
#include "host/files.h"

static bool write_registers(struct stop *stop)
{
	struct iovec set = { &stop->raw, sizeof(stop->raw) };

	return ptrace(PTRACE_SETREGSET, stop->id.tid, NT_PRSTATUS, &set) == 0;
}

#ifdef __x86_64__

#define COMPAT_IP 12
#define SAMPLED_SP 7
#define SAMPLED_IP 8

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
	memcpy(stop->arguments, (uint64_t[]){ r->rdi, r->rsi, r->rdx, r->r10, r->r8, r->r9 },
	       sizeof(stop->arguments));
	stop->register_count = ARRAY_SIZE(ordered);
	stop->instruction = r->rip;
	stop->stack_pointer = r->rsp;
	stop->call = max_of((long)r->orig_rax, (long)STOP_NO_CALL);
	stop->result = (long)r->rax;
}

uint64_t stop_thread_pointer(const struct stop *stop)
{
	return stop->raw.fs_base;
}

bool stop_call_is_fresh(const struct stop *stop)
{
	return stop->call != STOP_NO_CALL;
}

bool stop_find_first_argument(struct stop *stop)
{
	return true;
}

void stop_repeat(struct stop *stop, bool unless_handled)
{
	stop->raw.rax =
		(unsigned long long)(unless_handled ? RESTART_UNLESS_HANDLED : RESTART_ALWAYS);
	write_registers(stop);
}

bool stop_divert(struct stop *stop, uint64_t instruction, uint64_t stack_pointer,
		 const uint64_t arguments[6])
{
	struct user_regs_struct *r = &stop->raw;

	r->rip = instruction;
	r->rsp = stack_pointer;
	r->rax = r->orig_rax;
	r->orig_rax = (unsigned long long)STOP_NO_CALL;
	r->rsi = arguments[1];
	r->rdx = arguments[2];
	r->r10 = arguments[3];
	return write_registers(stop);
}

#else

#define COMPAT_IP 15
#define SAMPLED_SP 31
#define SAMPLED_IP 32
#define SUPERVISOR_CALL 0xd4000001

/* Room for a signal's frame with the longest vector registers in use. */
#define SIGNAL_FRAME_REACH (12 << 10)

/* The kernel has forgotten the call by now, and may have moved back to repeat it. */
static void take_registers(struct stop *stop)
{
	const struct user_regs_struct *r = &stop->raw;
	uint64_t around = (uint64_t)ptrace(PTRACE_PEEKTEXT, stop->id.tid, r->pc - 4, NULL);

	memcpy(stop->registers, r, sizeof(stop->registers));
	memcpy(stop->arguments, r->regs, sizeof(stop->arguments));
	stop->register_count = ARRAY_SIZE(stop->registers);
	stop->instruction = r->pc;
	stop->stack_pointer = r->sp;
	if ((uint32_t)around == SUPERVISOR_CALL || around >> 32 == SUPERVISOR_CALL)
		stop->call = (long)r->regs[8];
	if ((uint32_t)around == SUPERVISOR_CALL)
		stop->result = (long)r->regs[0];
}

uint64_t stop_thread_pointer(const struct stop *stop)
{
	uint64_t pointer = 0;

	ptrace(PTRACE_GETREGSET, stop->id.tid, NT_ARM_TLS,
	       &(struct iovec){ &pointer, sizeof(pointer) });
	return pointer;
}

/* A handler's return looks the same, but leaves a copy of the registers below the stack. */
bool stop_call_is_fresh(const struct stop *stop)
{
	uint8_t below[SIGNAL_FRAME_REACH];

	for (size_t size = sizeof(below); stop->call != STOP_NO_CALL && size >= 4096; size -= 4096)
		if (task_copy_memory(stop->id, stop->stack_pointer - size, below, size) == size)
			return !memmem(below, size, stop->registers, sizeof(stop->registers));
	return false;
}

/*
 * The result has replaced it. ptrace shows the kernel's copy for a seccomp stop, and tells the kind
 * of a stop by its siginfo, which is therefore changed for a moment.
 */
bool stop_find_first_argument(struct stop *stop)
{
	siginfo_t real,
		shown = { .si_signo = SIGTRAP, .si_code = SIGTRAP | PTRACE_EVENT_SECCOMP << 8 };
	struct __ptrace_syscall_info call = { 0 };
	pid_t tid = stop->id.tid;

	if (ptrace(PTRACE_GETSIGINFO, tid, NULL, &real) < 0 ||
	    ptrace(PTRACE_SETSIGINFO, tid, NULL, &shown) < 0)
		return false;
	ptrace(PTRACE_GET_SYSCALL_INFO, tid, sizeof(call), &call);
	ptrace(PTRACE_SETSIGINFO, tid, NULL, &real);
	stop->arguments[0] = call.seccomp.args[0];
	return call.op == PTRACE_SYSCALL_INFO_SECCOMP;
}

void stop_repeat(struct stop *stop, bool unless_handled)
{
	if (!unless_handled || !stop_handler_is_due(stop))
		stop_divert(stop, stop->raw.pc - 4, stop->raw.sp, stop->arguments);
}

bool stop_divert(struct stop *stop, uint64_t instruction, uint64_t stack_pointer,
		 const uint64_t arguments[6])
{
	stop->raw.pc = instruction;
	stop->raw.sp = stack_pointer;
	memcpy(stop->raw.regs, arguments, sizeof(stop->arguments));
	return write_registers(stop);
}

#endif

void stop_show_at(struct stop *stop, uint64_t instruction, uint64_t stack_pointer)
{
	stop->instruction = stop->registers[SAMPLED_IP] = instruction;
	stop->stack_pointer = stop->registers[SAMPLED_SP] = stack_pointer;
}

static uint64_t signal_set(const char *status, const char *key)
{
	return strtoull(host_find_key(status, key) ?: "0", NULL, 16);
}

bool stop_handler_is_due(const struct stop *stop)
{
	auto_free char *status = NULL;
	uint64_t waiting = stop->signal ? UINT64_C(1) << (stop->signal - 1) : 0;

	if (host_read_all(&status, HOST_TASKS, "%d/task/%d/status", stop->id.pid, stop->id.tid) < 0)
		return true;
	waiting |= signal_set(status, "SigPnd") | signal_set(status, "ShdPnd");
	return waiting & ~signal_set(status, "SigBlk") & signal_set(status, "SigCgt");
}

bool stop_read(struct task_id id, int signal, struct stop *stop)
{
	struct iovec set = { &stop->raw, sizeof(stop->raw) };
	uint32_t compat[COMPAT_IP + 1];

	*stop = (struct stop){ .id = id, .signal = signal, .call = STOP_NO_CALL };
	if (ptrace(PTRACE_GETREGSET, id.tid, NT_PRSTATUS, &set) < 0)
		return false;
	memcpy(compat, &stop->raw, sizeof(compat));
	if (set.iov_len == sizeof(stop->raw))
		take_registers(stop);
	else
		stop->instruction = compat[COMPAT_IP];
	return true;
}
