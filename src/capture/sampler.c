#include "capture/sampler.h"

#include "base/error.h"
#include "event/open.h"
#include "host/kernel.h"

static bool timer_can_replace(const struct event *event, int status)
{
	return attr_counts_cycles(&event->attr) &&
	       (status == -ENOENT || status == -EOPNOTSUPP || status == -ENXIO || status == -EBUSY);
}

static int open_event(struct sampler *sampler, struct sampled_event *event,
		      const struct event_place *place)
{
	struct event *used = &event->used;
	int fd = event_open(used, place);

	if (!event->opened && timer_can_replace(used, fd)) {
		event_explain(used, place, fd, &sampler->no_cycles);
		used->name = "cpu-clock";
		used->attr.type = PERF_TYPE_SOFTWARE;
		used->attr.config = PERF_COUNT_SW_CPU_CLOCK;
		used->attr.precise_ip = 0;
		used->most_precise = false;
		used->pmu = NULL;
		fd = event_open(used, place);
	}
	event->opened |= fd >= 0;
	return fd;
}

static void close_all(void *context)
{
	struct sampler *sampler = context;

	vec_for_each(cpu, &sampler->cpus) {
		ring_unmap(&cpu->ring);
		vec_for_each(descriptor, &cpu->descriptors)
			kernel_close(descriptor->fd);
		vec_free(&cpu->descriptors);
	}
}

static void start_over(void *context)
{
	struct sampler *sampler = context;

	close_all(sampler);
	sampler->descriptors_wanted = 0;
}

/* Opens the events from @first to just before @end. Out of descriptors, it goes on counting. */
static int open_on_cpu(struct sampler *sampler, struct sampler_cpu *cpu,
		       const struct target_site *site, size_t first, size_t end,
		       struct tacho_error *err)
{
	struct event_place place = { site->tid, cpu->number, -1, site->flags };

	for (size_t i = first; i < end; i++) {
		struct sampled_event *event = &sampler->events.at[i];

		if (!event_covers_cpu(&event->asked, cpu->number))
			continue;
		sampler->descriptors_wanted++;
		if (sampler->out_of_descriptors)
			continue;
		if (vec_reserve(&cpu->descriptors, cpu->descriptors.len + 1) < 0)
			return error_no_memory(err);
		if (event->asked.leader == i)
			place.group_fd = -1;

		int fd = open_event(sampler, event, &place);

		if (fd == -EMFILE) {
			sampler->out_of_descriptors = true;
			close_all(sampler);
			continue;
		}
		if (fd < 0) {
			event_explain(&event->used, &place, fd, err);
			error_context(err, "cannot sample %s", event->used.name);
			return fd;
		}
		cpu->descriptors.at[cpu->descriptors.len++] =
			(struct sampler_descriptor){ fd, (uint32_t)i };
		if (event->asked.leader == i)
			place.group_fd = fd;
	}
	return 0;
}

/* The kernel maps no ring for an inherited event that may run on any CPU, so each gets its own. */
static int open_site(void *context, const struct target_site *site, struct tacho_error *err)
{
	struct sampler *sampler = context;
	size_t end = sampler->events.len - (sampler->has_tracker && site->cpu >= 0);
	int status = 0;

	vec_for_each(cpu, &sampler->cpus)
		if (status == 0 && (site->cpu < 0 || site->cpu == cpu->number))
			status = open_on_cpu(sampler, cpu, site, 0, end, err);
	return status;
}

static int open_everywhere(struct sampler *sampler, struct tacho_error *err)
{
	struct target_opener opener = { open_site, start_over, sampler };
	struct target_site any_task = { .process = -1, .tid = -1 };
	size_t count = sampler->events.len;
	int status = target_attach(sampler->target, &opener, err);

	if (sampler->has_tracker && target_kind(sampler->target) == TARGET_CPUS)
		vec_for_each(cpu, &sampler->cpus)
			if (status == 0)
				status =
					open_on_cpu(sampler, cpu, &any_task, count - 1, count, err);
	if (status == 0 && sampler->out_of_descriptors)
		return event_explain_descriptors(sampler->descriptors_wanted, err);
	return status;
}

static int map_rings_of_size(struct sampler *sampler, size_t size)
{
	int status = 0;

	sampler->ring_size = size;
	vec_for_each(cpu, &sampler->cpus)
		ring_unmap(&cpu->ring);
	vec_for_each(cpu, &sampler->cpus)
		if (status == 0 && cpu->descriptors.len)
			status = ring_map(&cpu->ring, cpu->descriptors.at[0].fd, size);
	return status;
}

static int map_rings(struct sampler *sampler, struct tacho_error *err)
{
	int status = map_rings_of_size(sampler, SAMPLER_RING_SIZE);

	while ((status == -EPERM || status == -ENOMEM) &&
	       sampler->ring_size > (size_t)getpagesize())
		status = map_rings_of_size(sampler, sampler->ring_size / 2);
	if (status == 0)
		return 0;
	status = error_system(err, -status, "cannot map a buffer for the samples");
	if (status == -EPERM)
		error_remedy(err, "raise the limit on locked memory (ulimit -l), or end other "
				  "profilers of this user");
	return status;
}

static int connect_cpu(struct sampler_cpu *cpu, struct recording *recording,
		       struct tacho_error *err)
{
	vec_for_each(descriptor, &cpu->descriptors) {
		uint64_t id = 0;
		int status = kernel_ioctl(descriptor->fd, PERF_EVENT_IOC_ID, (unsigned long)&id);

		if (status == 0 && descriptor != cpu->descriptors.at)
			status = kernel_ioctl(descriptor->fd, PERF_EVENT_IOC_SET_OUTPUT,
					      (unsigned long)cpu->descriptors.at[0].fd);
		if (status == 0)
			status = recording_add_id(recording, descriptor->event, id);
		if (status < 0)
			return error_system(err, -status, "cannot connect an event to its buffer");
	}
	return 0;
}

static int polled_fd(const struct sampler_cpu *cpu)
{
	return cpu->polled < cpu->descriptors.len ? cpu->descriptors.at[cpu->polled].fd : -1;
}

int sampler_open(struct sampler *sampler, struct recording *recording, struct tacho_error *err)
{
	int status = open_everywhere(sampler, err);

	if (status == 0)
		status = map_rings(sampler, err);
	if (status < 0)
		return status;
	vec_for_each(event, &sampler->events) {
		struct perf_event_attr attr = event->used.attr;

		attr.read_format = 0; /* no record holds a count, and perf 5 refuses the format */
		if (recording_add_event(recording, &attr, event->used.name) < 0)
			return error_no_memory(err);
	}
	sampler->polls = calloc(sampler->cpus.len, sizeof(*sampler->polls));
	if (!sampler->polls)
		return error_no_memory(err);
	for (size_t i = 0; status == 0 && i < sampler->cpus.len; i++) {
		sampler->polls[i] = (struct pollfd){ polled_fd(&sampler->cpus.at[i]), POLLIN };
		status = connect_cpu(&sampler->cpus.at[i], recording, err);
	}
	return status;
}

void sampler_enable(const struct sampler *sampler, bool enable)
{
	unsigned long request = enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE;

	vec_for_each(cpu, &sampler->cpus)
		vec_for_each(descriptor, &cpu->descriptors)
			if (sampler->events.at[descriptor->event].used.attr.disabled)
				kernel_ioctl(descriptor->fd, request, 0);
}

/* A ring wakes every descriptor that writes to it, so one that is alive is enough. */
void sampler_update_polls(struct sampler *sampler)
{
	for (size_t i = 0; i < sampler->cpus.len; i++) {
		struct sampler_cpu *cpu = &sampler->cpus.at[i];

		if (sampler->polls[i].revents & (POLLHUP | POLLERR))
			cpu->polled++;
		sampler->polls[i] = (struct pollfd){ polled_fd(cpu), POLLIN };
	}
}

struct sampler_counts sampler_read(const struct sampler *sampler)
{
	struct sampler_counts sums = { 0 };

	vec_for_each(cpu, &sampler->cpus) {
		vec_for_each(descriptor, &cpu->descriptors) {
			struct {
				uint64_t count, running_ns, lost;
			} reading = { 0 };

			kernel_read(descriptor->fd, &reading, sizeof(reading));
			sums.lost += reading.lost;
			if (sampler->events.at[descriptor->event].asked.request == 0)
				sums.running_ns += reading.running_ns;
		}
	}
	return sums;
}

void sampler_free(struct sampler *sampler)
{
	close_all(sampler);
	vec_free(&sampler->cpus);
	vec_free(&sampler->events);
	event_list_free(&sampler->list);
	free(sampler->polls);
}
