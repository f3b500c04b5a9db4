#include "stream/ring.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "host/kernel.h"

static size_t control_size(void)
{
	return (size_t)getpagesize();
}

int ring_map(struct ring *ring, int fd, size_t size)
{
	void *pages;
	int status = kernel_mmap(fd, control_size() + size, PROT_READ | PROT_WRITE, 0, &pages);

	if (status == 0)
		*ring = (struct ring){ .page = pages, .size = size };
	return status;
}

void ring_unmap(struct ring *ring)
{
	if (ring->page)
		kernel_munmap(ring->page, control_size() + ring->size);
	vec_free(&ring->unwrapped);
	ring->page = NULL;
}

/* The @size bytes at @position in one piece, or NULL when out of memory. */
static const void *ring_bytes(struct ring *ring, uint64_t position, size_t size)
{
	const uint8_t *data = (const uint8_t *)ring->page + control_size();
	size_t at = position & (ring->size - 1);
	size_t first = ring->size - at;

	if (size <= first)
		return data + at;
	if (vec_reserve(&ring->unwrapped, size) < 0)
		return NULL;
	memcpy(ring->unwrapped.at, data + at, first);
	memcpy(ring->unwrapped.at + first, data, size - first);
	return ring->unwrapped.at;
}

int ring_drain(struct ring *ring, const struct recording *recording, const struct record_sink *sink,
	       struct tacho_error *err)
{
	/* The kernel writes the data before the head, and reads the tail before it overwrites. */
	uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = ring->page->data_tail;
	int status = 0;

	while (status == 0 && tail != head) {
		/* Records are whole words, so a header never crosses the end. */
		const struct perf_event_header *header = ring_bytes(ring, tail, sizeof(*header));
		size_t size = min_of((size_t)header->size, ring->size);
		struct cursor c = cursor_over(ring_bytes(ring, tail, size), size, 0);
		struct record record;

		if (!c.data)
			return error_no_memory(err);
		if (size > head - tail || record_decode(recording, &c, &record) < 0)
			return error_set(err, EBADMSG,
					 "the kernel wrote a record that is not valid");
		status = sink->take(sink->context, &record, err);
		tail += size;
	}
	__atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
	return status;
}
