/* The threads that have probes, and the report to which each adds its rows when it ends. */
#pragma once

#include "capture/function/definitions.h"
#include "capture/function/probes.h"
#include "capture/trace/room.h"

struct watched_function {
	struct probed_function probed;
	uint64_t calls, unfinished, lost_hits; /* of the threads that have ended */
	bool displaced;
};

struct watched_thread {
	struct task_id id;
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
	int epoll; /* a thread's rings are in it under its id; 0 until watched_prepare() */
	uint64_t large_ring_due_ns;
	struct room_memory room;
};

/* Defines the probes, and finds what they cost. @command is a launched command's id, or 0. */
int watched_prepare(struct watched *watched, struct definitions *definitions, pid_t command,
		    struct tacho_error *err);

/* Does nothing if the thread has its probes already. */
int watched_add(struct watched *watched, pid_t tid, struct tacho_error *err);

/* Adds @fd to the epoll, which gives @key each time that it wakes. 0 or a negative errno. */
int watched_poll(const struct watched *watched, int fd, int key);

/* Empties the rings of a thread, if it is known. */
void watched_drain(struct watched *watched, pid_t tid);

/* Reports the thread, if it is known, and forgets it. */
void watched_end(struct watched *watched, pid_t tid);

/* Ends every thread, and adds the notes. */
void watched_finish(struct watched *watched);

void watched_free(struct watched *watched);
