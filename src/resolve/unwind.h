/* From a thread's registers and a copy of its stack to its callers, on x86-64 and arm64. */
#pragma once

#include "resolve/maps.h"
#include "stream/record.h"
#include "symbol/cfi/cfi.h"

#define UNWIND_MAX_DEPTH 1024

enum unwind_end {
	UNWIND_WHOLE,	   /* it reached the thread's entry, or the thread has no user code */
	UNWIND_STACK_ENDS, /* the copy is too short */
	UNWIND_NO_RULES,   /* code with neither unwind rules nor a frame pointer */
	UNWIND_TOO_DEEP,
	UNWIND_ENDS,
};

/*
 * Laid out as the user part of a call chain: the instruction pointer, then return addresses. The
 * byte before each of these is in its function, also where a signal came and there was no call.
 */
struct call_stack {
	enum unwind_end end;
	uint64_t copy_end; /* the address at which the sample's copy ends */
	size_t depth;
	uint64_t at[UNWIND_MAX_DEPTH];
};

/* The part of a sample's user stack that the kernel has filled. */
static inline struct span sample_stack_copy(const struct record_sample *sample)
{
	struct cursor c = cursor_over(sample->user_stack.bytes, sample->user_stack.size, 0);
	const void *bytes = cursor_take(&c, cursor_u64(&c));

	return (struct span){ bytes, cursor_u64(&c) };
}

/* Start with "struct unwinder unwinder = { .recording = recording };". */
struct unwinder {
	const struct recording *recording; /* gives the architecture and the events */
	struct cfi_cache rules;
};

/*
 * For a sample with user registers and a user stack; @maps are those of its process. The stack and
 * instruction pointers are enough, which is all that procfs tells of a blocked thread.
 */
void unwind_sample(struct unwinder *unwinder, const struct record *record, const struct maps *maps,
		   struct call_stack *stack);

/* Where the copy of such a sample starts; 0 if that is unknown. */
uint64_t unwind_stack_pointer(const struct unwinder *unwinder, const struct record *record);

/* Call it before the maps' binaries are freed. */
void unwinder_free(struct unwinder *unwinder);
