/* What procfs says about a thread or a process. Each call gives 0 or a negative errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define TASK_NAME_SIZE 16

struct task_id {
	pid_t pid;
	pid_t tid; /* 0 for the sums of the whole process */
};

struct task_stat {
	char name[TASK_NAME_SIZE];
	char state; /* R, S, D, T, t, Z or X */
	int threads;
	int cpu; /* on which it last ran */
	uint64_t minor_faults, major_faults;
	uint64_t user_ns, kernel_ns; /* in whole clock ticks */
	/* Of the children that the process has waited for. */
	uint64_t children_minor_faults, children_major_faults;
	uint64_t children_user_ns, children_kernel_ns;
};

int task_read_stat(struct task_id id, struct task_stat *stat);
int task_parse_stat(const char *text, struct task_stat *stat);

/* A thread's schedstat. Time in the run queue is added only when the thread gets a CPU. */
struct task_schedule {
	uint64_t run_ns;
	uint64_t queued_ns;
	uint64_t turns; /* on a CPU: one for each context switch */
};

int task_read_schedule(struct task_id id, struct task_schedule *schedule);

/* How often a thread has moved to another CPU, or a negative errno. */
int64_t task_read_migrations(struct task_id id);

#define TASK_IN_FAULT (-1)

/* The system call in which a thread is blocked. */
struct task_call {
	long number; /* or TASK_IN_FAULT, which has no arguments */
	uint64_t arguments[6];
	uint64_t stack_pointer;
	uint64_t instruction;
};

/* -EAGAIN if it is not blocked. Needs the right to attach with ptrace, but does not attach. */
int task_read_call(struct task_id id, struct task_call *call);

/* Copies @size bytes of the task's memory, with the same right. */
int task_read_memory(struct task_id id, uint64_t address, void *bytes, size_t size);

/* The same for as many of them as are mapped, which it gives. */
size_t task_copy_memory(struct task_id id, uint64_t address, void *bytes, size_t size);

/* Into memory that the task itself may write. */
int task_write_memory(struct task_id id, uint64_t address, void *bytes, size_t size);

/* Another process's address, for a structure of the kernel's. */
static inline void *task_pointer(uint64_t address)
{
	return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

/* Whether a debugger, or anything else but tacho itself, traces the thread. */
bool task_is_debugged(struct task_id id);

/* Whether it has exited, reaped or not. A process has when all its threads have. */
bool task_has_ended(struct task_id id);

/* The process that thread @tid belongs to, or a negative errno. */
pid_t task_process_of(pid_t tid);
