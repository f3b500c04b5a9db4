/* The threads of a target and of its descendants, found through procfs. */
#pragma once

#include "base/map.h"
#include "host/task.h"
#include "target/target.h"

struct member {
	struct task_id id;
	bool alone;		       /* what it starts is not followed */
	bool seized;		       /* and asked to stop */
	bool spared;		       /* a stop cut its call short for good, so it gets no other */
	bool displaced;		       /* it was then on the tracer's CPU */
	struct task_stat stat;	       /* at the last look */
	struct task_schedule schedule; /* at the last look at which it could run */
	uint64_t sampled_run_ns;       /* its CPU time at its last sample */
	uint64_t stopped_turn;	       /* in which it was last stopped */
	uint64_t active_ns;	       /* when it was last seen able to run */
	uint64_t next_look_ns;
	uint64_t peace_ns; /* how long it was last left alone, to finish a long call */
};

/* All zeroes is an empty one. */
struct family {
	struct VEC_OF(struct member *) members;
	struct map by_tid;
	struct map processes; /* pid -> how many of its threads are members */
	pid_t listed;	      /* its threads are not listed again until this is cleared */
	pid_t tacho;	      /* left out with its own children, as when its shell is the target */
	bool out_of_memory;
};

void family_start(struct family *family, const struct target *target, bool with_offspring);

/* Adds the threads and children that @member has started, as of its last stat. */
void family_search(struct family *family, const struct member *member);

/* When to look again at a sleeper. Their looks are spread out, to leave time for those that run. */
uint64_t family_idle_look_ns(const struct family *family, struct task_id id, uint64_t now);

/* The last member takes its place. */
void family_remove(struct family *family, size_t index);

void family_free(struct family *family);
