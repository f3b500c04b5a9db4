/*
 * Behind each simulated hardware event is a real clock event on the same task or CPU. So
 * inheritance, enabling on exec, polling, and the times and places of samples are the real
 * kernel's.
 */
#include <errno.h>
#include <math.h>
#include <sys/ioctl.h>

#include "model.h"

/* A shorter period would be throttled. One tick then gives several samples. */
#define SHORTEST_TICK_NS 100000
#define LONGEST_READ_WORDS 512

static void become_clock(const struct sim_machine *machine, struct perf_event_attr *attr,
			 struct sim_event *event)
{
	double rate = script_highest_rate(machine, event);

	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = event->pid == -1 ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_TASK_CLOCK;
	attr->config1 = attr->config2 = 0;
	attr->precise_ip = 0;
	attr->branch_sample_type = 0;
	attr->sample_type &= ~(uint64_t)PERF_SAMPLE_BRANCH_STACK;
	attr->sample_type |= PERF_SAMPLE_IP;
	if (rate == 0)
		attr->config = PERF_COUNT_SW_DUMMY;
	else if (is_sampling(event) && !attr->freq)
		attr->sample_period = event->tick_ns =
			(uint64_t)fmax(ceil((double)attr->sample_period / rate), SHORTEST_TICK_NS);
}

int backing_open(const struct sim_machine *machine, struct sim_event *event)
{
	struct perf_event_attr attr = event->attr;
	int group_fd = event->leader == event ? -1 : event->leader->fd;
	int cpu = event->cpu;

	if (cpu >= 0 && description_number(machine->facts, "cpus"))
		cpu = machine->host_cpus.at[(size_t)cpu % machine->host_cpus.len];
	if (event->pmu)
		become_clock(machine, &attr, event);

	int fd = real_perf_open(&attr, event->pid, cpu, group_fd, event->flags);

	/* The simulated user may be root when the real one is not. */
	if (fd == -EACCES) {
		attr.exclude_kernel = attr.exclude_callchain_kernel = 1;
		fd = real_perf_open(&attr, event->pid, cpu, group_fd, event->flags);
	}
	if (fd >= 0)
		real_ioctl(fd, PERF_EVENT_IOC_ID, (unsigned long)&event->id);
	return fd;
}

/* Adding only the growth keeps a total from falling when its share does. */
static void advance(struct sim_total *total, uint64_t *word, double growth)
{
	total->simulated += growth;
	total->real = *word;
	*word = (uint64_t)llround(total->simulated);
}

/* The samples of an inherited event read their own thread's count. */
static struct sim_total *sampled_total(struct sim_event *event, const struct sim_sample *sample)
{
	struct map_entry *entry = map_put(&event->sampled, event->attr.inherit ? sample->task : 0);

	if (!entry || !(entry->pointer = entry->pointer ?: calloc(1, sizeof(struct sim_total))))
		sim_fail("out of memory");
	return entry->pointer;
}

static void convert_count(struct sim_event *event, const struct sim_sample *sample, uint64_t *word)
{
	struct sim_total *total = sample ? sampled_total(event, sample) : &event->count;
	uint64_t from = min_of(total->real, *word);

	if (sample)
		advance(total, word, (double)(*word - from) * script_rate(event, sample->function));
	else
		advance(total, word, script_count(event, from, *word) * event->leader->share);
}

void backing_convert_sample(const struct sim_machine *machine, struct sim_event *event,
			    const struct sim_sample *sample, uint64_t *words)
{
	uint64_t format = event->attr.read_format;
	uint64_t *word = words + 1 + !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED);

	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING) {
		if (!sample)
			advance(&event->running, word,
				(double)(*word - event->running.real) * event->leader->share);
		word++;
	}
	if (!(format & PERF_FORMAT_GROUP)) {
		convert_count(event, sample, words);
		return;
	}
	vec_for_each(member, &machine->events) {
		if ((*member)->leader != event->leader)
			continue;
		convert_count(*member, sample, word);
		word += 1 + !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST);
	}
}

void backing_convert(const struct sim_machine *machine, struct sim_event *event, uint64_t *words)
{
	backing_convert_sample(machine, event, NULL, words);
}

uint64_t backing_count(const struct sim_machine *machine, struct sim_event *event)
{
	uint64_t words[LONGEST_READ_WORDS];

	if (real_read(event->fd, words, sizeof(words)) > 0)
		backing_convert(machine, event, words);
	return (uint64_t)llround(event->count.simulated);
}
