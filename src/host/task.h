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
	uint64_t start_ticks; /* tells a task from a later one with its id */
	uint64_t minor_faults, major_faults;
	uint64_t user_ns, kernel_ns; /* in whole clock ticks */
	/* Of the children that the process has waited for. */
	uint64_t children_minor_faults, children_major_faults;
	uint64_t children_user_ns, children_kernel_ns;
};

int task_read_stat(struct task_id id, struct task_stat *stat);
int task_parse_stat(const char *text, struct task_stat *stat);

/* Whether it has exited, reaped or not. A process has when all its threads have. */
bool task_has_ended(struct task_id id);

/* The process that thread @tid belongs to, or a negative errno. */
pid_t task_process_of(pid_t tid);
