/* A thread that ptrace has stopped: its registers, and the system call that it is leaving. */
#pragma once

#include <elf.h>
#include <sys/user.h>

#include "host/task.h"

#define STOP_NO_CALL (-1)

struct stop {
	struct task_id id;
	int signal; /* that it was about to receive, or 0 */
	struct user_regs_struct raw;
	uint64_t instruction, stack_pointer;
	uint64_t registers[33]; /* those of REGISTERS_GENERAL; none of a 32-bit program */
	size_t register_count;
	long call; /* the system call that it is leaving, or STOP_NO_CALL */
	long result;
	uint64_t arguments[6]; /* the first only after stop_find_first_argument() */
};

/* False if the thread has been killed. */
bool stop_read(struct task_id id, int signal, struct stop *stop);

/* Changes what its sample says, and not the thread. */
void stop_show_at(struct stop *stop, uint64_t instruction, uint64_t stack_pointer);

/* The address of its thread control block, or 0. */
uint64_t stop_thread_pointer(const struct stop *stop);

/* Whether one of the program's signal handlers is about to run, which ends a call by right. */
bool stop_handler_is_due(const struct stop *stop);

/* Whether its call has only just returned, and not earlier, before a signal's handler ran. */
bool stop_call_is_fresh(const struct stop *stop);

/* False on arm64 before Linux 5.3. */
bool stop_find_first_argument(struct stop *stop);

/* Has the thread make its call again. With @unless_handled, a signal's handler still ends it. */
void stop_repeat(struct stop *stop, bool unless_handled);

/* Has the thread go on from @instruction, with its call's number and @arguments in place. */
bool stop_divert(struct stop *stop, uint64_t instruction, uint64_t stack_pointer,
		 const uint64_t arguments[6]);
