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

/* What a page said. It holds for as long as the page has the same lock. */
struct page_view {
	uint32_t lock;
	uint32_t counter;
	uint64_t unused_bits; /* of 64, above the counter's own */
	uint64_t offset;
	uint64_t missed_ns; /* enabled but not running: it stands still while the event runs */
};

/* False if the event is not on a counter now, or user space may not read it. */
static inline bool page_look(const struct perf_event_mmap_page *page, struct page_view *view)
{
	view->lock = page->lock;
	compiler_barrier();

	uint32_t index = page->index;

	view->counter = index - 1;
	view->unused_bits = (64U - page->pmc_width) % 64;
	view->offset = (uint64_t)page->offset;
	view->missed_ns = page->time_enabled - page->time_running;
	return index && page->cap_user_rdpmc;
}

static inline bool page_is_unchanged(const struct perf_event_mmap_page *page,
				     const struct page_view *view)
{
	compiler_barrier();
	return page->lock == view->lock;
}

/* False if the page has changed since @view. */
static inline bool page_read_viewed(const struct perf_event_mmap_page *page,
				    const struct page_view *view, uint64_t *count)
{
	if (!page_is_unchanged(page, view))
		return false;

	uint64_t bits = kernel_read_counter(view->counter);

	/* The kernel starts a counter below zero, and counts on it being read as a signed number.
	 */
	*count = view->offset +
		 (uint64_t)((int64_t)(bits << view->unused_bits) >> view->unused_bits);
	return page_is_unchanged(page, view);
}

/* Fills in @view too. False as for page_look(). */
static inline bool page_read_count(const struct perf_event_mmap_page *page, struct page_view *view,
				   uint64_t *count)
{
	while (page_look(page, view))
		if (page_read_viewed(page, view, count))
			return true;
	return false;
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
	struct page_view view;
	uint64_t count;
	uint32_t lock;

	do {
		lock = leader->lock;
		compiler_barrier();
		if (!leader->index || !leader->cap_user_time)
			return false;

		uint64_t age_ns = page_age_ns(leader);

		for (size_t i = 0; i < members; i++) {
			if (!page_read_count(pages[i], &view, &count))
				return false;
			readings[i] = (struct reading){ count, leader->time_enabled + age_ns,
							leader->time_running + age_ns };
		}
		compiler_barrier();
	} while (leader->lock != lock);
	return true;
}
