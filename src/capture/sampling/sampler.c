#include "capture/sampling/sampler.h"

#include "base/error.h"
#include "event/open.h"
#include "host/kernel.h"

/* Ids of events that the kernel never saw, far from those that it gives out. */
#define OWN_IDS (UINT64_C(1) << 62)

/* Rings that hold copies of stacks get this much where it can be had. */
#define STACK_RING_SIZE (8 << 20)
#define ALL_STACK_RINGS_SIZE (128 << 20)
#define SHORT_STACK_SIZE (24 << 10)
#define FEWEST_STACKS_IN_RING 32

static bool is_absent(int status)
{
	return status == -ENOENT || status == -EOPNOTSUPP || status == -ENXIO || status == -EBUSY;
}

/* Before Linux 6.12. All the groups go the same way, so that one rule says which to follow. */
static void stop_inheriting_groups(struct sampler *sampler)
{
	sampler->follows = true;
	vec_for_each(event, &sampler->events)
		if (attr_reads_counts(&event->used.attr))
			event->used.attr.inherit = 0;
}

static int open_event(struct sampler *sampler, struct sampled_event *event,
		      const struct event_place *place)
{
	struct event *used = &event->used;
	int fd = event_open(used, place);

	if (fd == -EINVAL && place->group_fd < 0 && used->attr.inherit &&
	    attr_reads_counts(&used->attr)) {
		stop_inheriting_groups(sampler);
		fd = event_open(used, place);
	}
	if (!event->opened && is_absent(fd) && attr_counts_cycles(&used->attr) &&
	    event->role == EVENT_SAMPLED && !event->request.optional_members &&
	    !used->attr.branch_sample_type) {
		event_explain(used, place, fd, &sampler->no_cycles);
		sampler_use_timer(used);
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

static int refuse(struct sampler *sampler, size_t index, const struct event_place *place,
		  int status, struct tacho_error *err)
{
	const struct event *event = &sampler->events.at[index].used;
	bool unsupported = status == -EOPNOTSUPP || status == -EINVAL;

	sampler->refused = index;
	event_explain(event, place, status, &sampler->refusal);
	if (event->attr.branch_sample_type && unsupported) {
		error_describe(&sampler->refusal, -status,
			       "this machine cannot record such branches with it");
		error_remedy(&sampler->refusal, "that takes Intel's LBR, AMD's from Zen 4 or Arm's "
						"BRBE, which most VMs hide; -g needs none of them");
	}
	*err = sampler->refusal;
	error_context(err, "cannot sample %s", event->name);
	return status;
}

/* Opens the events from @first to just before @end. Out of descriptors, it goes on counting. */
static int open_on_cpu(struct sampler *sampler, struct sampler_cpu *cpu,
		       const struct target_site *site, size_t first, size_t end,
		       struct tacho_error *err)
{
	struct event_place place = { site->tid, cpu->number, -1, site->flags };

	for (size_t i = first; i < end; i++) {
		struct sampled_event *event = &sampler->events.at[i];

		if (event->role == EVENT_OFF_CPU || !event_covers_cpu(&event->asked, cpu->number))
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
		if (fd < 0)
			return refuse(sampler, i, &place, fd, err);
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

static size_t asked_ring_size(const struct sampler *sampler)
{
	size_t size = 0;

	vec_for_each(event, &sampler->events)
		size = max_of(size, event->request.ring_size);
	return size;
}

static size_t usual_ring_size(const struct sampler *sampler)
{
	size_t size = SAMPLER_RING_SIZE;

	vec_for_each(event, &sampler->events)
		if (event->role == EVENT_SAMPLED && event->used.attr.sample_stack_user &&
		    event->request.call_graph != CALL_GRAPH_NONE)
			size = STACK_RING_SIZE;
	while (size > SAMPLER_RING_SIZE && size * sampler->cpus.len > ALL_STACK_RINGS_SIZE)
		size /= 2;
	return size;
}

static int map_rings(struct sampler *sampler, struct tacho_error *err)
{
	int status =
		map_rings_of_size(sampler, asked_ring_size(sampler) ?: usual_ring_size(sampler));

	while ((status == -EPERM || status == -ENOMEM) &&
	       sampler->ring_size > (size_t)getpagesize())
		status = map_rings_of_size(sampler, sampler->ring_size / 2);
	sampler->ring_was_cut =
		sampler->ring_size < (asked_ring_size(sampler) ?: SAMPLER_RING_SIZE);
	if (status == 0)
		return 0;
	status = error_system(err, -status, "cannot map a buffer for the samples");
	if (status == -EPERM)
		error_remedy(err, "raise the limit on locked memory (ulimit -l), or end other "
				  "profilers of this user");
	return status;
}

int sampler_connect(const struct sampler_cpu *cpu, struct sampler_descriptor descriptor,
		    struct recording *recording, struct tacho_error *err)
{
	int owner = cpu->descriptors.at[0].fd;
	uint64_t id = 0;
	int status = kernel_ioctl(descriptor.fd, PERF_EVENT_IOC_ID, (unsigned long)&id);

	if (status == -ENOTTY)
		return event_explain_old_kernel("3.12", status, err);
	if (status == 0 && descriptor.fd != owner)
		status = kernel_ioctl(descriptor.fd, PERF_EVENT_IOC_SET_OUTPUT,
				      (unsigned long)owner);
	if (status == 0)
		status = recording_add_id(recording, descriptor.event, id);
	return status < 0 ? error_system(err, -status, "cannot connect an event to its buffer") : 0;
}

/* True if the event that was refused is one to do without. */
static bool leave_out_refused(struct sampler *sampler, int status)
{
	struct sampled_event *refused = &sampler->events.at[sampler->refused];

	if ((!is_absent(status) && status != -EINVAL) || refused->role != EVENT_COUNTED ||
	    !refused->request.optional_members ||
	    vec_push(&sampler->left_out, refused->asked.name) < 0)
		return false;
	memmove(refused, refused + 1,
		(--sampler->events.len - sampler->refused) * sizeof(*refused));
	vec_for_each(event, &sampler->events)
		if (event->asked.leader > sampler->refused)
			event->used.leader = --event->asked.leader;
	return true;
}

/* True if the rings turned out too small for stacks of the usual size. */
static bool shorten_stacks(struct sampler *sampler)
{
	bool shortened = false;

	vec_for_each(event, &sampler->events) {
		__u32 *size = &event->used.attr.sample_stack_user;

		if (event->role != EVENT_SAMPLED || event->request.stack_limit ||
		    *size <= SHORT_STACK_SIZE ||
		    sampler->ring_size / *size >= FEWEST_STACKS_IN_RING)
			continue;
		*size = SHORT_STACK_SIZE;
		shortened = true;
	}
	return shortened;
}

int sampler_list_events(const struct sampler *sampler, struct recording *recording)
{
	for (uint32_t i = 0; i < sampler->events.len; i++) {
		const struct sampled_event *event = &sampler->events.at[i];

		if (recording_add_event(recording, &event->used.attr, event->used.name) < 0 ||
		    (!event->opened && recording_add_id(recording, i, OWN_IDS + i) < 0))
			return -ENOMEM;
	}
	return 0;
}

int sampler_open(struct sampler *sampler, struct recording *recording, struct tacho_error *err)
{
	int status;

	do {
		start_over(sampler);
		sampler->refused = 0;
		status = open_everywhere(sampler, err);
		if (status == 0)
			status = map_rings(sampler, err);
	} while (status < 0 ? leave_out_refused(sampler, status) : shorten_stacks(sampler));
	if (status == 0 && sampler_list_events(sampler, recording) < 0)
		return error_no_memory(err);
	vec_for_each(cpu, &sampler->cpus)
		vec_for_each(descriptor, &cpu->descriptors)
			if (status == 0)
				status = sampler_connect(cpu, *descriptor, recording, err);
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
void sampler_update_polls(struct sampler *sampler, struct pollfd *polls)
{
	for (size_t i = 0; i < sampler->cpus.len; i++) {
		struct sampler_cpu *cpu = &sampler->cpus.at[i];

		if (polls[i].revents & (POLLHUP | POLLERR))
			cpu->polled++;
		polls[i] = (struct pollfd){ -1, POLLIN };
		if (cpu->polled < cpu->descriptors.len)
			polls[i].fd = cpu->descriptors.at[cpu->polled].fd;
	}
}

struct sampler_counts sampler_read(const struct sampler *sampler)
{
	struct sampler_counts sums = { 0 };

	vec_for_each(cpu, &sampler->cpus) {
		vec_for_each(descriptor, &cpu->descriptors) {
			const struct sampled_event *event = &sampler->events.at[descriptor->event];
			struct {
				uint64_t count, running_ns, lost;
			} reading = { 0 };

			if (!attr_reads_counts(&event->used.attr))
				kernel_read(descriptor->fd, &reading, sizeof(reading));
			sums.lost += reading.lost;
			sums.counted += event->asked.request == 0 ? reading.count : 0;
			if (sampler_tracks(sampler, event))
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
	vec_free(&sampler->left_out);
}
