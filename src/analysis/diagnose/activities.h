/* Work that libraries and runtimes do for a program, in many functions but for one reason. */
#pragma once

#include "symbol/symbol.h"

struct activity {
	const char *name;   /* with a space, so that no function or program is likely to have it */
	const char *phrase; /* starts a sentence */
	const char *advice;
	/* Patterns for fnmatch(), of which one must match; NULL matches nothing. */
	const char *functions;
	const char *binaries;
	const char *threads;
};

extern const struct activity activity_locking, activity_yielding;

/* The kernel's work, with the C library's part of a call; and what it does without being called. */
extern const struct activity activity_system_calls, activity_faults;

/* Each may be NULL. Gives NULL for code that is none of them. */
const struct activity *activity_of(const char *function, const char *binary, const char *thread);
const struct activity *activity_of_function(struct binary *binary, struct function *function);

/* What to do about @activity, most of which is in @function; that may be NULL. */
const char *activity_advice(const struct activity *activity, const char *function);

/* What to do if @binary runs its user's program or queries, which its functions hide; or NULL. */
const char *engine_advice(const char *binary);
