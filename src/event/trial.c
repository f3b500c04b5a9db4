#include "event/trial.h"

#include "event/open.h"
#include "host/kernel.h"
#include "host/machine.h"

/* On no CPU does this code have a fixed counter or a constraint. */
#define PLAIN_EVENT 0xc5
#define MOST_COUNTERS 64

int trial_count_counters(const struct pmu *pmu)
{
	struct event_place place = { .cpu = -1, .group_fd = -1 };
	struct event event = event_of_type(pmu->type, PLAIN_EVENT);
	int fds[MOST_COUNTERS], count = 0, fd = 0;

	/*
	 * Drivers check a group without its disabled members, and Arm's without a leader that
	 * nothing is going to enable.
	 */
	event.pmu = pmu;
	event.attr.disabled = event.attr.enable_on_exec = 1;
	while (count < MOST_COUNTERS && (fd = event_open(&event, &place)) >= 0) {
		fds[count++] = fd;
		place.group_fd = fds[0];
		event.attr.disabled = event.attr.enable_on_exec = 0;
	}
	for (int i = count; i > 0; i--)
		kernel_close(fds[i - 1]);
	return count ?: fd;
}

bool trial_cycles_stand_still(void)
{
	struct event cycles = event_of_type(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	struct {
		uint64_t count, running_ns;
	} reading = { 0 };

	if (!machine_hypervisor())
		return false;
	cycles.attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;

	int fd = event_open(&cycles, &(struct event_place){ .cpu = -1, .group_fd = -1 });

	if (fd < 0)
		return false;
	kernel_read(fd, &reading, sizeof(reading));
	kernel_close(fd);
	return reading.running_ns && !reading.count;
}
