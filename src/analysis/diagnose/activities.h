/* Work that libraries and runtimes do for a program, in many functions but for one reason. */
#pragma once

struct activity {
	const char *name;   /* with a space, so that no function or program is likely to have it */
	const char *phrase; /* starts a sentence */
	const char *advice;
	/* Patterns for fnmatch(), of which one must match; NULL matches nothing. */
	const char *functions;
	const char *binaries;
	const char *threads;
};

extern const struct activity activity_locking;

/* With the C library's system calls: a timer that rings in one is often noticed on the way out. */
extern const struct activity activity_kernel;

/* Each may be NULL. Gives NULL for code that is none of them. */
const struct activity *activity_of(const char *function, const char *binary, const char *thread);

/* What to do if @binary runs its user's program or queries, which its functions hide; or NULL. */
const char *engine_advice(const char *binary);
