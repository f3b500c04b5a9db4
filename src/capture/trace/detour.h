/*
 * Having a thread finish a transfer that a stop has cut short.
 *
 * The thread is sent through a few instructions that make the call for the rest, add up the two
 * results and return to where it was. They are put in the padding after the process's vDSO, and
 * what they need is put below the stack, where a signal's frame would go. Neither is reached until
 * one change of registers starts it all, and the thread ends it alone. So a tracer that dies before
 * that leaves a short transfer, as Ctrl-Z does, and one that dies after it leaves a whole one.
 */
#pragma once

#include <sys/socket.h>

#include "capture/trace/room.h"

#define DETOUR_PIECES 32

/* What is left of a transfer. */
struct remainder {
	uint64_t arguments[6];
	struct msghdr message; /* if it has pieces, and the call takes them in a message */
	struct iovec pieces[DETOUR_PIECES];
	size_t piece_count; /* 0 unless the call takes pieces, by its second argument */
	bool in_message;
};

/* False, with the thread as it was, if that cannot be done safely. */
bool detour_start(struct stop *stop, const struct remainder *rest, struct room_memory *memory);

/* If a thread is in the call of a detour, changes its place to the one that it will return to. */
void detour_look_past(struct task_id id, uint64_t *instruction, uint64_t *stack_pointer);
