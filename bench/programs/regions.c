/*
 * The cost of an empty region, by libtacho or by PAPI (-DPAPI). It prints three times in
 * nanoseconds: the CPU time of the first region, and the wall time of a later one and of two bare
 * reads.
 */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define BATCHES 200
#define REGIONS 50

#if defined(PAPI)
#include <papi.h>

static int region(void)
{
	return PAPI_hl_region_begin("empty") | PAPI_hl_region_end("empty");
}
#else
#include <tacho.h>

static int region(void)
{
	return tacho_region_begin("empty") | tacho_region_end("empty");
}
#endif

static int open_event(unsigned int config, int leader)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.config = config,
					.exclude_kernel = 1,
					.read_format = PERF_FORMAT_GROUP |
						       PERF_FORMAT_TOTAL_TIME_ENABLED |
						       PERF_FORMAT_TOTAL_TIME_RUNNING };

	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
}

static int bare_reads(void)
{
	static int leader;
	__u64 before[5], after[5];

	if (!leader) {
		leader = open_event(PERF_COUNT_SW_TASK_CLOCK, -1);
		open_event(PERF_COUNT_SW_PAGE_FAULTS, leader);
	}
	return read(leader, before, sizeof(before)) + read(leader, after, sizeof(after)) !=
	       sizeof(before) + sizeof(after);
}

static inline double time_calls(int (*call)(void), clockid_t clock, int count)
{
	struct timespec start, end;

	clock_gettime(clock, &start);
	for (int i = 0; i < count; i++)
		if (call() != 0)
			exit(1);
	clock_gettime(clock, &end);
	return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
	       count;
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median(double *times)
{
	qsort(times, BATCHES, sizeof(*times), compare);
	return times[BATCHES / 2];
}

int main(void)
{
	double first = time_calls(region, CLOCK_PROCESS_CPUTIME_ID, 1);
	double regions[BATCHES], reads[BATCHES];

	for (int i = 0; i < BATCHES; i++) {
		regions[i] = time_calls(region, CLOCK_MONOTONIC, REGIONS);
		reads[i] = time_calls(bare_reads, CLOCK_MONOTONIC, REGIONS);
	}
	printf("%.0f %.1f %.1f\n", first, median(regions), median(reads));
	return 0;
}
