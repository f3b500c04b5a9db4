/*
 * tacho gets pages of the simulator's own. At each call into the kernel, the real event's records
 * are copied to them, and its samples are changed on the way.
 */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "model.h"

static size_t page_size(void)
{
	return (size_t)getpagesize();
}

static void *new_pages(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		sim_fail("out of memory");
	return pages;
}

void bytes_add(struct bytes *out, const void *bytes, size_t size)
{
	uint8_t *room = size ? vec_extend(out, size) : NULL;

	if (size && !room)
		sim_fail("out of memory");
	if (room)
		memcpy(room, bytes, size);
}

static int attach_aux(const struct sim_event *event, size_t size, off_t offset, void **pages)
{
	struct sim_ring *ring = event->ring;

	if (!ring || ring->aux || (uint64_t)offset != ring->page->aux_offset ||
	    size != ring->page->aux_size || (size_t)offset < page_size() + ring->data_size ||
	    size & (size - 1))
		return -EINVAL;
	if (!has_driver(event->pmu, "spe"))
		return -EOPNOTSUPP;
	if (size < 2 * page_size())
		return -ENOMEM;
	*pages = ring->aux = new_pages(size);
	return 0;
}

int ring_attach(struct sim_machine *machine, struct sim_event *event, size_t size, off_t offset,
		void **pages)
{
	void *real;

	if (offset)
		return attach_aux(event, size, offset, pages);

	int status = real_mmap(event->fd, size, PROT_READ | PROT_WRITE, 0, &real);

	if (status < 0)
		return status;

	struct sim_ring *ring = malloc(sizeof(*ring));

	if (!ring || vec_push(&machine->rings, ring) < 0)
		sim_fail("out of memory");
	*ring = (struct sim_ring){ event, new_pages(size), real, size - page_size() };
	ring->page->data_offset = page_size();
	ring->page->data_size = ring->data_size;
	event->ring = ring;
	page_refresh(machine, ring);
	*pages = ring->page;
	return 0;
}

bool ring_detach(struct sim_machine *machine, void *pages, size_t size)
{
	vec_for_each(slot, &machine->rings) {
		struct sim_ring *ring = *slot;

		if (pages != ring->aux && pages != ring->page)
			continue;
		munmap(pages, size);
		if (pages == ring->aux) {
			ring->aux = NULL;
			return true;
		}
		vec_for_each(event, &machine->events)
			if ((*event)->ring == ring)
				(*event)->ring = NULL;
		real_munmap(ring->real, size);
		*slot = machine->rings.at[--machine->rings.len];
		vec_free(&ring->waiting);
		free(ring);
		return true;
	}
	return false;
}

static uint8_t *data_at(const struct sim_ring *ring, void *page, uint64_t position)
{
	return (uint8_t *)page + page_size() + (position & (ring->data_size - 1));
}

/* Records are whole words, so a word never crosses the end. */
static void take_record(const struct sim_ring *ring, struct bytes *record)
{
	uint64_t tail = ring->real->data_tail;
	const struct perf_event_header *header = (const void *)data_at(ring, ring->real, tail);

	record->len = 0;
	for (size_t at = 0; at < max_of(header->size, sizeof(*header)); at += sizeof(uint64_t))
		bytes_add(record, data_at(ring, ring->real, tail + at), sizeof(uint64_t));
	__atomic_store_n(&ring->real->data_tail, tail + record->len, __ATOMIC_RELEASE);
}

static void put_records(const struct sim_ring *ring, const struct bytes *records)
{
	uint64_t head = ring->page->data_head;

	for (size_t at = 0; at < records->len; at += sizeof(uint64_t))
		memcpy(data_at(ring, ring->page, head + at), records->at + at, sizeof(uint64_t));
	__atomic_store_n(&ring->page->data_head, head + records->len, __ATOMIC_RELEASE);
}

/* Events that share a ring must say whose a sample is, as tacho itself has to know. */
static struct sim_event *sampled_event(const struct sim_machine *machine,
				       const struct sim_ring *ring, const uint64_t *words)
{
	const uint64_t before_id = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;

	vec_for_each(each, &machine->events) {
		struct sim_event *event = *each;
		uint64_t type = event->attr.sample_type;
		int id_at = type & PERF_SAMPLE_IDENTIFIER ?
				    1 :
				    2 + __builtin_popcountll(type & before_id);

		if (event->ring == ring && is_sampling(event) &&
		    (!(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) ||
		     words[id_at] == event->id))
			return event;
	}
	return NULL;
}

static size_t room(const struct sim_ring *ring)
{
	return ring->data_size -
	       (ring->page->data_head - __atomic_load_n(&ring->page->data_tail, __ATOMIC_ACQUIRE));
}

/* What does not fit waits in the real ring, whose losses the real kernel reports. */
static void pump(const struct sim_machine *machine, struct sim_ring *ring)
{
	uint64_t head = __atomic_load_n(&ring->real->data_head, __ATOMIC_ACQUIRE);
	auto_vec struct bytes record = { 0 };

	while (ring->waiting.len <= room(ring)) {
		put_records(ring, &ring->waiting);
		ring->waiting.len = 0;
		if (ring->real->data_tail == head)
			return;
		take_record(ring, &record);

		const struct perf_event_header *header = (const void *)record.at;
		struct sim_event *event =
			header->type == PERF_RECORD_SAMPLE ?
				sampled_event(machine, ring, (const void *)header) :
				NULL;

		if (event)
			sample_convert(machine, event, header, &ring->waiting);
		else
			bytes_add(&ring->waiting, record.at, record.len);
	}
}

void rings_refresh(struct sim_machine *machine)
{
	vec_for_each(ring, &machine->rings) {
		page_refresh(machine, *ring);
		if ((*ring)->data_size)
			pump(machine, *ring);
	}
}
