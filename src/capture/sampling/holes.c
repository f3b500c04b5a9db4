#include "capture/sampling/holes.h"

#include "base/clock.h"
#include "capture/capture.h"
#include "host/task.h"

/* A copy that fails may end this far before the page that is missing. */
#define COPY_STRIDE 128

/* Most holes come early, or together. */
#define HASTE_NS (30 * NS_PER_MS)
#define HASTY_GAP_NS (NS_PER_MS / 2)
#define USUAL_GAP_NS (10 * NS_PER_MS)

static bool in_haste(const struct holes *holes)
{
	return clock_now_ns() - holes->filled_ns < HASTE_NS;
}

/* The page that stopped a copy, or 0 if it ended for another reason. */
static uint64_t missing_page(uint64_t copy_end)
{
	uint64_t address = copy_end + -copy_end % (uint64_t)getpagesize();

	return address - copy_end > COPY_STRIDE ? 0 : address;
}

/* False if nothing is there. */
static bool read_pages(struct record_task task, uint64_t address)
{
	uint64_t at = 0;
	uint8_t byte;

	while (at < CAPTURE_STACK_LIMIT &&
	       task_copy_memory((struct task_id){ task.pid, task.tid }, address + at, &byte, 1))
		at += (uint64_t)getpagesize();
	return at > 0;
}

void holes_fill(struct holes *holes, struct record_task task, uint64_t copy_end)
{
	uint64_t address = missing_page(copy_end);

	if (!address || (address == holes->filled && in_haste(holes)))
		return;
	holes->filled = address;
	holes->filled_ns = clock_now_ns();
	read_pages(task, address);
}

void holes_suspect(struct holes *holes, struct record_task task, uint64_t copy_end)
{
	uint64_t address = missing_page(copy_end);
	uint64_t hash = hash_combine((uint32_t)task.pid, address);
	uint64_t *known = &holes->suspected[hash % HOLES_REMEMBERED];

	if (!address || task.tid != task.pid || *known == hash)
		return;
	*known = hash;
	if (read_pages(task, address)) {
		holes->filled = address;
		holes->filled_ns = clock_now_ns();
	}
}

uint64_t holes_patience_ns(const struct holes *holes)
{
	return in_haste(holes) ? HASTY_GAP_NS : USUAL_GAP_NS;
}
