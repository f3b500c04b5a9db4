/* Threads, their names and their maps, as they change over time. */
#pragma once

#include "resolve/modules.h"

/* In all living processes together, and in one. Each fork copies, and each new one moves some. */
#define MAPPINGS_LIMIT (4 << 20)
#define PROCESS_MAPPINGS_LIMIT (128 << 10)

/* An address space: a process's, or the kernel's. */
struct space {
	struct maps maps;
	uint64_t version; /* no other space, and no other state of this one, has it */
	size_t threads;	  /* that are known and have not exited */
};

/* A thread for as long as it keeps one name. It lasts until tasks_free(). */
struct thread {
	int32_t pid;
	int32_t tid;
	/* Equal names are equal pointers. Until its first name is known, it is ":TID". */
	const char *name;
	bool named;
	bool exited;
	struct maps *maps; /* of its process: the first member of a struct space */
};

static inline struct space *thread_space(const struct thread *thread)
{
	return (struct space *)thread->maps;
}

/* All zeroes has no tasks. */
struct tasks {
	struct map threads;    /* by tid */
	struct thread *recent; /* the one of them that was last asked for, or NULL */
	struct map spaces;     /* by pid */
	struct space kernel;
	uint64_t last_version;
	size_t mappings;
	struct intern names;
	struct arena arena;
};

/* The thread, made if it is new; or NULL when out of memory. */
struct thread *tasks_thread(struct tasks *tasks, struct record_task task);

/* The maps of a process, or NULL if it is unknown. */
static inline const struct maps *tasks_maps(const struct tasks *tasks, int32_t pid)
{
	return map_pointer(&tasks->spaces, (uint32_t)pid);
}

/* Follows a map, name, fork or exit. 0, -ENOMEM, or -E2BIG past a limit. */
int tasks_follow(struct tasks *tasks, struct modules *modules, const struct record *record);

void tasks_free(struct tasks *tasks);
