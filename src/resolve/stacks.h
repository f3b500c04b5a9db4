/*
 * Every distinct stack, kept once as its innermost frame and the stack that called it. Nothing
 * here is named: that is left for the end, once for each frame.
 */
#pragma once

#include "resolve/chain.h"
#include "resolve/tasks.h"

/* The empty stack. A caller's id is always lower than its callee's. */
#define STACK_NONE 0

struct frame {
	/* NULL if no known code is there; the place is then the address. */
	const struct module *module;
	uint64_t place; /* in the module's binary; a caller's lies inside its call */
};

/* Both give NULL if it is not known. */
static inline struct function *frame_function(const struct frame *frame)
{
	return frame->module ? binary_function(frame->module->binary, frame->place) : NULL;
}

static inline const struct source_frame *frame_source(const struct frame *frame)
{
	return frame->module ? binary_source(frame->module->binary, frame->place) : NULL;
}

/* The user's own line and the calls that inlined it, if @lines or @inlined calls are wanted. */
static inline const struct source_frame *frame_own_source(const struct frame *frame, bool lines,
							  bool inlined)
{
	if (!lines && (!inlined || !frame->module || !frame->module->shows_inlined))
		return NULL;
	return source_own_frame(frame_source(frame));
}

struct stack {
	uint32_t caller;
	uint32_t frame;
};

/* All zeroes is an empty table. */
struct stacks {
	struct intern frames; /* of struct frame */
	struct VEC_OF(struct stack) all;
	struct map by_parts;
	struct shortcut_pair *shortcuts;
	const struct module *latest; /* of the innermost frame that was last interned */
};

/* The id of the stack with these @count links in a thread of @user, or -ENOMEM. */
int64_t stacks_intern(struct stacks *stacks, const struct tasks *tasks, const struct space *user,
		      const struct link *links, size_t count);

static inline const struct frame *stacks_frame(const struct stacks *stacks, uint32_t frame)
{
	return stacks->frames.items.at[frame].bytes;
}

/* The innermost frame of a stack that is not empty. */
static inline const struct frame *stacks_top(const struct stacks *stacks, uint32_t stack)
{
	return stacks_frame(stacks, stacks->all.at[stack].frame);
}

/* Leaves it empty. */
void stacks_free(struct stacks *stacks);
