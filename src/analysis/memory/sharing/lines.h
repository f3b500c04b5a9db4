/*
 * Who touched which cache line, and the evidence that it was contended. Precise hardware says when
 * a line came from another core. Otherwise the evidence is overlap: a thread touches a line,
 * another has done so since this one's last sample, this one ran all that time, and one of the two
 * writes.
 */
#pragma once

#include "analysis/memory/study.h"

/* Lines and touches are numbered from 1, so that 0 is none. */

/* One thread's accesses to one place in a line, by one instruction. */
struct touch {
	struct sighting sighting;
	const struct thread *thread;
	uint64_t ip;
	uint32_t next; /* on its line */
	uint32_t samples;
	uint32_t contended; /* those at a time of overlap */
	int16_t node;
	uint8_t op;
};

struct line_visit {
	uint64_t time;
	uint32_t touch;
	uint32_t cpu;
};

struct line_history {
	struct line_visit last, last_write;
	uint64_t contended_until;
	uint64_t latency; /* of the transfers */
	uint32_t overlaps;
	uint32_t returns; /* overlaps at which the thread's last sample was on this line too */
	float expected_returns; /* if the threads took no turns */
	uint32_t repeats;	/* overlaps at which its last sample was of the same instruction */
	uint32_t transfers;	/* from another core's cache */
	bool modified;		/* one of them had been written there */
};

struct line {
	uint32_t touches;
	struct line_history history;
};

/* Start with "struct lines_seen lines = { .study = study, .size = line size };". */
struct lines_seen {
	struct study *study;
	uint32_t size;
	struct VEC_OF(struct line) lines;
	struct VEC_OF(struct touch) touches;
	struct map line_numbers;
	struct map touch_numbers; /* but for the first of each line */
	struct map transferred;	  /* the keys of the few lines that have been */
	struct map threads;
	struct arena arena;
	uint64_t transfers;
	uint64_t latency; /* of all accesses */
};

/* 0 or -ENOMEM. */
int lines_seen_take(struct lines_seen *seen, const struct access *access);

/* Whether the evidence is transfers between caches, and not overlap. */
static inline bool contention_by_transfers(const struct lines_seen *seen)
{
	return seen->study->source.fields & HAS_SNOOP;
}

static inline struct touch *touch_numbered(const struct lines_seen *seen, uint32_t number)
{
	return number ? &seen->touches.at[number - 1] : NULL;
}

#define for_each_touch(touch, seen, line)                                                          \
	for (const struct touch *(touch) = touch_numbered(seen, (line)->touches); (touch);         \
	     (touch) = touch_numbered(seen, (touch)->next))

void lines_seen_free(struct lines_seen *seen);
