/* Opening events on a simulated machine. */
#pragma once

#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/macros.h"
#include "host/kernel.h"
#include "sim/sim.h"
#include "unit.h"

#define CYCLES HARDWARE(PERF_COUNT_HW_CPU_CYCLES)
#define BRANCHES HARDWARE(PERF_COUNT_HW_BRANCH_INSTRUCTIONS)
#define HARDWARE(id) .type = PERF_TYPE_HARDWARE, .config = (id)
#define RAW(code) .type = PERF_TYPE_RAW, .config = (code)
#define CACHE(cache, operation)                                                                    \
	.type = PERF_TYPE_HW_CACHE,                                                                \
	.config = PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8
#define CLOCK .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK
#define SAMPLED .sample_period = 1000000
#define ATTR(...) ((struct perf_event_attr){ .size = sizeof(struct perf_event_attr), __VA_ARGS__ })
#define TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
#define NO_WATCHDOG "{\"sysctl\": {\"nmi_watchdog\": 0}}"
#define PART(name) "{\"parts\": [\"" name "\"]}"

static int opened[32];
static size_t opened_count;

static inline int open_at(struct perf_event_attr attr, pid_t pid, int cpu, int group_fd)
{
	int fd = kernel_perf_open(&attr, pid, cpu, group_fd, 0);

	if (fd >= 0)
		opened[opened_count++] = fd;
	return fd;
}

static inline int open_in(struct perf_event_attr attr, int group_fd)
{
	return open_at(attr, 0, -1, group_fd);
}

static inline int close_all(void **state)
{
	while (opened_count)
		kernel_close(opened[--opened_count]);
	return 0;
}

/* 0 or the error. */
static inline int try_open(struct perf_event_attr attr)
{
	int fd = open_in(attr, -1);

	close_all(NULL);
	return min_of(fd, 0);
}

static inline void boot(const char *name, const char *patch)
{
	close_all(NULL);
	sim_boot("vm-no-pmu", NULL);
	if (try_open(ATTR(CLOCK)) < 0)
		skip(); /* the real kernel denies perf events */
	sim_boot(name, patch);
}

static inline void work(uint64_t ms)
{
	for (uint64_t end = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) + ms * NS_PER_MS;
	     clock_read_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
		for (volatile int i = 0; i < 20000; i++)
			continue;
}
