#include "count/own_group.h"

#include <sys/mman.h>

#include "base/clock.h"
#include "count/page.h"
#include "event/drivers.h"
#include "host/access.h"

#define TRIALS 5

bool own_group_ask_for_access(struct event *event)
{
	/* For a share, the instruction gives all of them packed together, not a count. */
	if (!event->pmu || !event->pmu->core || driver_is_slots_share(event))
		return false;
	if (text_after(event->pmu->name, "cpu"))
		return true;
	/* Arm gives access only on request, and not to two counters chained into a long one. */
	return event->attr.config1 == 0 && access_setting("perf_user_access") == 1 &&
	       pmu_set_term(event->pmu, "rdpmc", 1, &event->attr, NULL) == 0;
}

static void unmap_pages(struct own_group *own)
{
	vec_for_each(page, &own->pages)
		kernel_munmap(*page, (size_t)getpagesize());
	vec_free(&own->pages);
}

static bool map_pages(struct own_group *own)
{
	if (vec_reserve(&own->pages, own->group.fds.len) < 0)
		return false;
	vec_for_each(fd, &own->group.fds) {
		void *page;

		if (kernel_mmap(*fd, (size_t)getpagesize(), PROT_READ, 0, &page) < 0)
			return false;
		own->pages.at[own->pages.len++] = page;
	}
	return true;
}

/* A hypervisor may trap the instruction, which then costs more than a system call. */
static bool pages_are_quicker(const struct own_group *own, struct reading *readings)
{
	uint64_t pages_ns = UINT64_MAX, kernel_ns = UINT64_MAX;

	for (int i = 0; i < TRIALS; i++) {
		uint64_t start = clock_now_ns();
		struct page_view view;
		uint64_t count;
		bool read = true;

		vec_for_each(page, &own->pages)
			read = read && page_read_count(*page, &view, &count);

		uint64_t middle = clock_now_ns();

		/* One that is merely off the counters now is given the benefit of the doubt. */
		if (!read)
			return own->pages.at[0]->cap_user_rdpmc;
		group_read(&own->group, readings);
		pages_ns = min_of(pages_ns, middle - start);
		kernel_ns = min_of(kernel_ns, clock_now_ns() - middle);
	}
	return pages_ns <= kernel_ns;
}

bool own_group_try(struct own_group *own, bool map)
{
	auto_free struct reading *readings = calloc(own->group.fds.len, sizeof(*readings));

	if (!readings)
		return true;
	/* Before it runs: the page of an x86 event mapped after a read() is off by 2^48. */
	map = map && map_pages(own);
	group_enable(&own->group);
	if (!map || !pages_are_quicker(own, readings))
		unmap_pages(own);
	group_disable(&own->group);
	return group_read(&own->group, readings) == 0 &&
	       reading_quality(readings[0]) != QUALITY_NOT_COUNTED;
}

void own_group_close(struct own_group *own, bool unmap)
{
	if (unmap)
		unmap_pages(own);
	vec_free(&own->pages);
	group_close(&own->group);
}
