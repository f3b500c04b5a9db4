/*
 * The kernel's copy of a stack ends at the first page that is not mapped in, such as the untouched
 * middle of a large frame. Reading the page maps the zero page there, so that later copies go on.
 */
#pragma once

#include "stream/record.h"

#define HOLES_REMEMBERED 64

/* Start with "struct holes holes = { .filled_ns = clock_now_ns() };". */
struct holes {
	uint64_t filled; /* the address of the latest */
	uint64_t filled_ns;
	uint64_t suspected[HOLES_REMEMBERED]; /* hashes of a process and an address */
};

/* For a sample whose stack is known to go on past @copy_end. */
void holes_fill(struct holes *holes, struct record_task task, uint64_t copy_end);

/*
 * For one that has not been unwound yet. Nothing is mapped above a process's first stack, so there
 * any page that can be read after a short copy is a hole.
 */
void holes_suspect(struct holes *holes, struct record_task task, uint64_t copy_end);

/* How soon to look at the samples again: until a hole is noticed, they are cut short. */
uint64_t holes_patience_ns(const struct holes *holes);
