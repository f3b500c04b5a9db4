/*
 * An interrupt is taken once the instruction that holds the CPU up has finished, so its address is
 * that of the next one, which may belong to another line.
 */
#pragma once

#include "resolve/stacks.h"

/* All zeroes to begin with. */
struct skid {
	struct map routines; /* by function */
};

/* Whether the samples of an event come from an interrupt, with no hardware to place them. */
bool skid_applies(const struct perf_event_attr *attr);

/* @frame, which is in @function, moved back to the instruction before it if that is known. */
struct frame skid_undo(struct skid *skid, const struct frame *frame, struct function *function);

void skid_free(struct skid *skid);
