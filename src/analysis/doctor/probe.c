#include "analysis/doctor/probe.h"

#include <sched.h>

#include "base/error.h"
#include "host/kernel.h"

int probe_open(struct probe *probe, const struct probe_request *request, struct tacho_error *err)
{
	struct event_place place = { .cpu = -1, .group_fd = -1 };
	int status = event_list_parse(&probe->list, request->events, err);

	if (status < 0)
		return status;
	if (request->whole_cpu)
		place = (struct event_place){ -1, sched_getcpu(), -1 };
	vec_for_each(event, &probe->list.events) {
		event->attr.disabled = 1;
		event->attr.sample_period = request->period;
		event->attr.sample_type = request->period ? PERF_SAMPLE_IP : 0;
		event->attr.read_format =
			PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

		int fd = event_open(event, &place);

		if (fd < 0)
			return event_explain(event, &place, fd, err);
		if (vec_push(&probe->fds, fd) < 0) {
			kernel_close(fd);
			return error_no_memory(err);
		}
	}
	return 0;
}

void probe_close(struct probe *probe)
{
	while (probe->fds.len)
		kernel_close(probe->fds.at[--probe->fds.len]);
	vec_free(&probe->fds);
	event_list_free(&probe->list);
}

int probe_try(const struct probe_request *request, struct tacho_error *err)
{
	auto_probe struct probe probe = { 0 };

	return probe_open(&probe, request, err);
}

void probe_switch(const struct probe *probe, unsigned long request)
{
	vec_for_each(fd, &probe->fds)
		kernel_ioctl(*fd, request, 0);
}

struct probe_count probe_read(int fd)
{
	struct probe_count count = { 0 };

	kernel_read(fd, &count, sizeof(count));
	return count;
}
