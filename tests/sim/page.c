/* An event's control page, and reading its counter from user space. */
#include <unistd.h>

#include "model.h"

#define X86_WIDTH 48
#define RDPMC_FIXED (1U << 30)
#define RDPMC_METRICS (1U << 29)
#define GARBAGE 0x5a5a5a5a5a5a

static unsigned int counter_width(const struct sim_event *event)
{
	if (!has_driver(event->pmu, "arm"))
		return X86_WIDTH;
	return event->attr.config1 & ARM_WANTS_64_BITS ? 64 : 32;
}

/* The drivers start a counter this far below zero, so a reader has to extend its sign. */
static uint64_t counter_period(const struct sim_event *event)
{
	return (UINT64_C(1) << (counter_width(event) - 1)) - 1;
}

static bool allows_user_reads(const struct sim_event *event)
{
	if (has_driver(event->pmu, "arm"))
		return event->attr.config1 & ARM_WANTS_USER_READS;
	return event->pmu && description_number(event->pmu->facts, "sysfs/rdpmc");
}

/* An event that takes turns is never caught on a counter. */
static uint64_t choose_counter(const struct sim_machine *machine, const struct sim_ring *ring)
{
	const struct sim_event *event = ring->owner;
	uint64_t open = event->counters;

	if (!event->enabled || !event->leader->enabled || event->leader->share < 0.999)
		return 0;
	if (has_driver(event->pmu, "arm") &&
	    !description_number(machine->facts, "sysctl/perf_user_access"))
		return 0;
	vec_for_each(other, &machine->rings)
		if (*other != ring && (*other)->owner && (*other)->owner->pid == event->pid)
			open &= ~(*other)->counter_bit;
	if (ring->counter_bit & open)
		return ring->counter_bit;
	return open ? counter_highest(open) : 0;
}

static uint32_t counter_index(uint64_t bit)
{
	uint32_t number = (uint32_t)__builtin_ctzll(bit);

	if (number >= INTEL_FIRST_METRIC_COUNTER)
		return RDPMC_METRICS + 1;
	if (number >= INTEL_FIRST_FIXED_COUNTER)
		return (RDPMC_FIXED | (number - INTEL_FIRST_FIXED_COUNTER)) + 1;
	return number + 1;
}

/* Copies everything but the lock, whole. */
static void copy_real_page(struct sim_ring *ring)
{
	const size_t start = offsetof(struct perf_event_mmap_page, index);
	const size_t end = offsetof(struct perf_event_mmap_page, __reserved);

	do {
		ring->real_lock = __atomic_load_n(&ring->real->lock, __ATOMIC_ACQUIRE);
		memcpy((char *)ring->page + start, (char *)ring->real + start, end - start);
	} while (ring->real_lock != __atomic_load_n(&ring->real->lock, __ATOMIC_ACQUIRE));
}

static void set_counter(const struct sim_machine *machine, struct sim_ring *ring)
{
	struct perf_event_mmap_page *page = ring->page;
	struct sim_event *event = ring->owner;

	page->cap_user_rdpmc = allows_user_reads(event);
	page->pmc_width = (uint16_t)counter_width(event);
	page->time_running = (uint64_t)((double)page->time_running * event->leader->share);
	ring->counter_bit = page->cap_user_rdpmc ? choose_counter(machine, ring) : 0;
	ring->counter_start = backing_count(machine, event);
	page->index = ring->counter_bit ? counter_index(ring->counter_bit) : 0;
	page->offset = (int64_t)(ring->counter_start + (page->index ? counter_period(event) : 0));
}

void page_refresh(const struct sim_machine *machine, struct sim_ring *ring)
{
	struct perf_event_mmap_page *page = ring->page;

	if (!ring->owner)
		return;
	__atomic_add_fetch(&page->lock, 1, __ATOMIC_SEQ_CST);
	copy_real_page(ring);
	if (spe_event(machine))
		spe_describe_clock(ring->owner, page);
	else if (ring->owner->pmu && !is_sampling(ring->owner))
		set_counter(machine, ring);
	/* Before Linux 3.12, one bit stood for both the time and the counter. */
	if (!description_number(machine->facts, "kernel/page_capabilities"))
		page->capabilities = page->cap_user_time || page->cap_user_rdpmc;
	__atomic_add_fetch(&page->lock, 1, __ATOMIC_SEQ_CST);
}

/* When the event moves between a reader's look at the page and its read, it reads nonsense. */
static uint64_t read_counter(const struct sim_machine *machine, struct sim_ring *ring)
{
	struct sim_event *event = ring->owner;
	uint64_t every = (uint64_t)description_number(event->pmu->facts, "moved_every");
	uint64_t counted = backing_count(machine, event) - ring->counter_start;

	if (ring->real_lock != ring->real->lock || counted >= counter_period(event) ||
	    (every && ++ring->reads % every == 0)) {
		page_refresh(machine, ring);
		return GARBAGE;
	}
	return (counted - counter_period(event)) & (2 * counter_period(event) + 1);
}

uint64_t page_read_counter(const struct sim_machine *machine, uint32_t counter)
{
	pid_t thread = gettid();

	vec_for_each(ring, &machine->rings)
		if ((*ring)->owner && (*ring)->owner->pid == thread &&
		    (*ring)->page->index == counter + 1)
			return read_counter(machine, *ring);
	sim_fail("thread %d read counter %#x, which holds none of its events", thread, counter);
}
