/*
 * An interrupt is taken once the instruction that holds the CPU up has finished, so its address is
 * that of the next one, which may belong to another line. attr_interrupts_in_time() says when.
 */
#pragma once

#include "event/event.h"
#include "resolve/stacks.h"

/* All zeroes to begin with. */
struct skid {
	struct map routines; /* by function */
};

/* @frame, which is in @function, moved back to the instruction before it if that is known. */
struct frame skid_undo(struct skid *skid, const struct frame *frame, struct function *function);

void skid_free(struct skid *skid);
