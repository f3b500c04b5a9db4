/*
 * Behind each simulated hardware event is a real clock event on the same task or CPU. So
 * inheritance, enabling on exec, polling and the ring of samples are the real kernel's.
 */
#include <errno.h>
#include <math.h>

#include "model.h"

static void become_clock(struct perf_event_attr *attr, const struct sim_event *event)
{
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = event->pid == -1 ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_TASK_CLOCK;
	attr->config1 = attr->config2 = 0;
	attr->precise_ip = 0;
	if (event->rate == 0)
		attr->config = PERF_COUNT_SW_DUMMY;
	else if (is_sampling(event) && !attr->freq)
		attr->sample_period = (uint64_t)ceil((double)attr->sample_period / event->rate);
}

int backing_open(const struct sim_event *event)
{
	struct perf_event_attr attr = event->attr;
	int group_fd = event->leader == event ? -1 : event->leader->fd;

	if (event->pmu)
		become_clock(&attr, event);

	int fd = real_perf_open(&attr, event->pid, event->cpu, group_fd, event->flags);

	if (fd != -EACCES)
		return fd;
	/* The simulated user may be root when the real one is not. */
	attr.exclude_kernel = attr.exclude_callchain_kernel = 1;
	return real_perf_open(&attr, event->pid, event->cpu, group_fd, event->flags);
}

/* Scaling only the growth keeps a total from falling when its share does. */
static void advance(struct sim_total *total, uint64_t *word, double factor)
{
	total->simulated += (double)(*word - total->real) * factor;
	total->real = *word;
	*word = (uint64_t)llround(total->simulated);
}

static void convert_count(struct sim_event *event, uint64_t *word)
{
	advance(&event->count, word, event->leader->share * (event->pmu ? event->rate : 1));
}

void backing_convert(const struct sim_machine *machine, struct sim_event *event, uint64_t *words)
{
	uint64_t format = event->attr.read_format;
	uint64_t *word = words + 1 + !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED);

	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		advance(&event->running, word++, event->leader->share);
	if (!(format & PERF_FORMAT_GROUP)) {
		convert_count(event, words);
		return;
	}
	vec_for_each(member, &machine->events) {
		if ((*member)->leader != event->leader)
			continue;
		convert_count(*member, word);
		word += 1 + !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST);
	}
}
