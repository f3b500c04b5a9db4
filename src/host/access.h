/* What the machine's settings let this process measure, and why the kernel denies the rest. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>
#include <tacho.h>

/* What a measurement takes in. Each is the highest perf_event_paranoid that lets any user do it. */
enum access_level {
	ACCESS_RAW_TRACE = -1, /* the payloads of tracepoints */
	ACCESS_SYSTEM = 0,     /* whole CPUs, and cgroups */
	ACCESS_KERNEL = 1,     /* one's own processes, in the kernel too */
	ACCESS_USER = 2,       /* one's own processes, in user mode */
};

/* The values of yama/ptrace_scope. */
enum yama_scope {
	YAMA_DESCENDANTS = 1,
	YAMA_ADMIN_ONLY,
	YAMA_NOBODY
};

/* The value of a setting that this kernel does not have. */
#define SETTING_ABSENT (-1000)

/* The sysctl kernel.@name, such as "nmi_watchdog" or "yama/ptrace_scope". */
int access_setting(const char *name);

/* Makes the command that changes that sysctl the remedy of @err. */
void access_remedy_setting(const char *name, int value, struct tacho_error *err);

/* Whether this process has a CAP_ of <linux/capability.h>, and not just in a user namespace. */
bool access_capable(int capability);

/* Whether a seccomp filter restricts this process. */
bool access_filtered(void);

/*
 * The next two put the cause alone in the message, so that it can follow error_context() or be a
 * note's cause, and give a negative errno.
 */

/*
 * Why perf_event_open() gave the positive @code, EACCES, EPERM or ENOSYS, for an event that needs
 * @level, on the task @pid (0 or -1 if it is on no other process).
 */
int access_explain_perf(int code, enum access_level level, pid_t pid, struct tacho_error *err);

/* Why attaching to the task @pid, or reading its "syscall" file, was denied. */
int access_explain_ptrace(pid_t pid, struct tacho_error *err);
