/* Where a detour's code can go, in a process that a detour cannot harm. */
#pragma once

#include "capture/trace/stop.h"

/* What was last found out about a process's libraries, which is slow. All zeroes knows nothing. */
struct room_memory {
	uint64_t libraries; /* a hash of them */
	bool may_cancel;
};

/*
 * The end of the vDSO; or 0 unless
 *
 * - the thread is on its own stack, with @depth bytes free. A coroutine's or a goroutine's may have
 *   live data just below it;
 * - no other thread can cancel it, which the C library could not do in foreign code; and
 * - its caller keeps nothing in the registers that a detour uses.
 */
uint64_t room_find(const struct stop *stop, size_t depth, struct room_memory *memory);
