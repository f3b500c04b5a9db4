/* Cleanup by scope. A function that uses these has no goto, and initialises each at once. */
#pragma once

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Calls @function with the variable's address when its scope ends. */
#define auto_call(function) __attribute__((cleanup(function)))

/* Lets auto_release(@release) free a pointer to @type, unless it is NULL. */
#define DEFINE_RELEASE(type, release)                                                              \
	static inline void release##_at_scope_end(__typeof__(type) **pointer)                      \
	{                                                                                          \
		if (*pointer)                                                                      \
			release(*pointer);                                                         \
	}
#define auto_release(release) auto_call(release##_at_scope_end)

static inline void free_at_scope_end(void *pointer)
{
	free(*(void **)pointer);
}

static inline void close_at_scope_end(const int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	errno = saved;
}

DEFINE_RELEASE(FILE, fclose)
DEFINE_RELEASE(DIR, closedir)

#define auto_free auto_release(free)
#define auto_close auto_release(close)
#define auto_fclose auto_release(fclose)
#define auto_closedir auto_release(closedir)

/* Hands ownership over: gives the pointer and leaves NULL behind. */
#define take_pointer(pointer)                                                                      \
	({                                                                                         \
		__auto_type taken = (pointer);                                                     \
		(pointer) = NULL;                                                                  \
		taken;                                                                             \
	})

static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}
