/* A thread that ptrace has stopped: its registers, and undoing what the stop did to it. */
#pragma once

#include <elf.h>
#include <sys/user.h>

#include "host/task.h"

#define STOP_NO_CALL (-1)

struct stop {
	struct task_id id;
	struct user_regs_struct raw;
	uint64_t instruction, stack_pointer;
	uint64_t registers[33]; /* those of REGISTERS_GENERAL; none of a 32-bit program */
	size_t register_count;
	long call; /* the system call that it is leaving, or STOP_NO_CALL */
};

/* False if the thread has been killed. */
bool stop_read(struct task_id id, struct stop *stop);

/*
 * A stop ends some system calls early, as a signal does. This has the kernel make them again where
 * that is safe. True if work was thrown away, which the thread then needs time to redo.
 */
bool stop_undo(struct stop *stop);
