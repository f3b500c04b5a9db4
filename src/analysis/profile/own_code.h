/* Telling the code that users can change from what they only call. */
#pragma once

#include "resolve/stacks.h"

/* Any of its parts may be unknown: NULL, or 0. */
struct own_place {
	const char *symbol;
	const char *file;
	unsigned int line;
};

static inline bool frame_in_kernel(const struct frame *frame)
{
	return frame->module && (int64_t)frame->place < 0;
}

bool module_is_generated(const struct module *module);

/* The kernel, the distribution's libraries, and unknown code. */
bool module_is_system(const struct module *module);

/* Code that is linked into the program, but is its language's own. */
bool function_is_runtime(const char *name);

/* Whether it has a name, and is neither the system's nor its language's. It reads no lines. */
bool frame_may_be_own(const struct frame *frame);

/* False if the frame is not the user's own. */
bool frame_own_place(const struct frame *frame, struct own_place *place);
