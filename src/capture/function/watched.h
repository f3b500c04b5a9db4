/* The threads that have probes, and the report to which each adds its rows when it ends. */
#pragma once

#include "capture/function/definitions.h"
#include "capture/function/probes.h"
#include "host/task.h"

struct watched_function {
	struct probed_function probed;
	uint64_t calls, unfinished, lost_hits; /* of the threads that have ended */
	bool displaced;
};

struct watched_thread {
	struct task_id id;
	bool hung_up;		/* it has ended, but ptrace has not said so yet */
	struct probes probes[]; /* for each function */
};

struct watched {
	struct event_list list;
	struct VEC_OF(struct watched_function) functions;
	struct map threads;	      /* by thread id */
	struct probed_function start; /* of a launched program; it may have no sites */
	struct probed_function own;
	struct probes calibration; /* on @own */
	double call_seconds;	   /* what the probes add to a call */
	struct result *result;
};

/* Defines the probes, and finds what they cost. @command is a launched command's id, or 0. */
int watched_prepare(struct watched *watched, struct definitions *definitions, pid_t command,
		    struct tacho_error *err);

/* Does nothing if the thread has its probes already. */
int watched_add(struct watched *watched, pid_t tid, struct tacho_error *err);

/* Reports the thread, if it is known, and forgets it. */
void watched_end(struct watched *watched, pid_t tid);

/* Ends every thread, and adds the notes. */
void watched_finish(struct watched *watched);

void watched_free(struct watched *watched);
