/*
 * Telling from one thread's probe hits where its outermost calls begin and end. It goes by the
 * stack pointer and not by depth: the kernel sets no return probe beyond 64 nested calls, and a
 * call that is left by longjmp() or an exception hits none.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct hit {
	bool entry;
	uint64_t frame;		 /* the stack pointer as it was at the call's entry */
	uint64_t return_address; /* of an entry */
};

/* All zeroes is outside any call. */
struct pairing {
	bool inside;
	struct hit outermost;
	uint64_t nested;     /* entries since the outermost */
	uint64_t unfinished; /* outermost calls whose end was not seen */
};

enum pairing_step {
	PAIRING_NOTHING,
	PAIRING_BEGINS,
	PAIRING_ENDS,
};

enum pairing_step pairing_take(struct pairing *pairing, const struct hit *hit);

/* Gives up on the call in progress, if there is one. */
void pairing_abandon(struct pairing *pairing);
