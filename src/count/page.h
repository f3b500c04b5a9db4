/*
 * Reading a counter without a system call, through the page that the kernel keeps for an event.
 *
 * The hardware counter is the calling CPU's, so this is right only on the thread being counted.
 * The kernel changes the page only while it interrupts that thread, and then changes its lock too.
 */
#pragma once

#include "count/reading.h"
#include "host/kernel.h"

#define compiler_barrier() __asm__ volatile("" ::: "memory")

struct page_count {
	uint64_t raw;
	uint64_t missed_ns; /* enabled but not running: it stands still while the event runs */
};

/* The kernel starts a counter below zero, and counts on it being read as a signed number. */
static inline uint64_t sign_extend(uint64_t bits, unsigned int width)
{
	unsigned int unused = -width % 64;

	return (uint64_t)((int64_t)(bits << unused) >> unused);
}

/* False if the event is not on a counter now, or user space may not read it. */
static inline bool page_read_count(const struct perf_event_mmap_page *page,
				   struct page_count *count)
{
	uint32_t lock;

	do {
		lock = page->lock;
		compiler_barrier();

		uint32_t index = page->index;

		if (!index || !page->cap_user_rdpmc)
			return false;

		uint64_t bits = kernel_read_counter(index - 1);

		count->raw = (uint64_t)page->offset + sign_extend(bits, page->pmc_width);
		count->missed_ns = page->time_enabled - page->time_running;
		compiler_barrier();
	} while (page->lock != lock);
	return true;
}

static inline uint64_t page_age_ns(const struct perf_event_mmap_page *page)
{
	uint64_t ticks = kernel_read_ticks();

	if (page->cap_user_time_short)
		ticks = page->time_cycles + ((ticks - page->time_cycles) & page->time_mask);
	return page->time_offset +
	       (uint64_t)((unsigned __int128)ticks * page->time_mult >> page->time_shift);
}

/*
 * A reading for each of a group's @pages. The times in a page are those of its last change, so
 * this is also false if the kernel gives no way to tell how long ago that was.
 */
static inline bool page_read_group(struct perf_event_mmap_page *const *pages, size_t members,
				   struct reading *readings)
{
	const struct perf_event_mmap_page *leader = pages[0];
	struct page_count count;
	uint32_t lock;

	do {
		lock = leader->lock;
		compiler_barrier();
		if (!leader->index || !leader->cap_user_time)
			return false;

		uint64_t age_ns = page_age_ns(leader);

		for (size_t i = 0; i < members; i++) {
			if (!page_read_count(pages[i], &count))
				return false;
			readings[i] = (struct reading){ count.raw, leader->time_enabled + age_ns,
							leader->time_running + age_ns };
		}
		compiler_barrier();
	} while (leader->lock != lock);
	return true;
}
