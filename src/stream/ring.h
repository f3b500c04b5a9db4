/* The ring through which the kernel hands over an event's records. */
#pragma once

#include "stream/record.h"

/* All zeroes is a ring that is not mapped. */
struct ring {
	struct perf_event_mmap_page *page;
	size_t size;			  /* of the data: a power of two, and whole pages */
	struct VEC_OF(uint8_t) unwrapped; /* a record that crosses the end, in one piece */
};

/* 0 or a negative errno: -EPERM when the lock limit does not allow @size. */
int ring_map(struct ring *ring, int fd, size_t size);
void ring_unmap(struct ring *ring);

static inline bool ring_is_empty(const struct ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_RELAXED) == ring->page->data_tail;
}

/* Gives @sink the records that are waiting, in the order they were written. */
int ring_drain(struct ring *ring, const struct recording *recording, const struct record_sink *sink,
	       struct tacho_error *err);
