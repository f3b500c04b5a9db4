/* A group that counts the calling thread, which may therefore read it in user space. */
#pragma once

#include "count/group.h"

struct own_group {
	struct group group;
	struct VEC_OF(struct perf_event_mmap_page *) pages; /* one for each member, or none */
	size_t first_slot; /* where its readings go among those of a meter */
};

/* Call it before opening @event. False if the event can only be read through the kernel. */
bool own_group_ask_for_access(struct event *event);

/*
 * Runs the disabled group for a moment. False if it got no counters. If @map, it keeps the
 * members' pages, unless reading them is refused or is the slower way.
 */
bool own_group_try(struct own_group *own, bool map);

/* A forked child has the descriptors but not the pages, so it must not @unmap. */
void own_group_close(struct own_group *own, bool unmap);
