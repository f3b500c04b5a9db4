/* host/kernel.h on a simulated machine. A process has one kernel, so this is its one state. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/ioctl.h>

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/file.h"
#include "model.h"
#include "sim.h"

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct sim_machine booted;
static char sysfs_root[PATH_MAX + 8], procfs_root[PATH_MAX + 8];
static pid_t booted_by;

/* By default it has the host's CPUs, since the programs that it measures run on them. */
static void choose_cpus(struct sim_machine *machine)
{
	auto_close int fd = open("/sys/devices/system/cpu/online", O_RDONLY | O_CLOEXEC);
	auto_free char *text = NULL;

	if (file_read_all(fd, IDS_LIMIT, &text) < 0 || text_to_ids(text, &machine->host_cpus) < 0)
		sim_fail("cannot read the host's CPUs");

	size_t count = (size_t)description_number(machine->facts, "cpus");

	for (size_t i = 0; i < (count ?: machine->host_cpus.len); i++)
		if (vec_push(&machine->cpus, count ? (int)i : machine->host_cpus.at[i]) < 0)
			sim_fail("out of memory");
}

static void add_pmu(const char *name, struct json_object *facts, uint32_t instance)
{
	struct sim_pmu pmu = { .type = (uint32_t)description_number(facts, "type") + instance,
			       .facts = facts,
			       .counters = description_bits(facts, "counters") };
	const char *half = description_text(facts, "half");

	snprintf(pmu.name, sizeof(pmu.name), "%s", name);
	if (description_find(facts, "instances"))
		snprintf(pmu.name, sizeof(pmu.name), "%s%u", name, instance);
	if (description_number(booted.facts, "threads_per_core") < 2)
		pmu.counters |= description_bits(facts, "counters_without_smt");
	pmu.some_cores = *half;
	for (size_t i = 0; i < booted.cpus.len; i++)
		if ((!*half || text_equal(half, 2 * i < booted.cpus.len ? "first" : "second")) &&
		    vec_push(&pmu.cpus, booted.cpus.at[i]) < 0)
			sim_fail("out of memory");
	if (vec_push(&booted.pmus, pmu) < 0)
		sim_fail("out of memory");
}

__attribute__((destructor)) static void shut_down(void)
{
	/* A forked child shares the tree. */
	if (booted_by != getpid())
		return;
	tree_remove(&booted);
	vec_for_each(pmu, &booted.pmus)
		vec_free(&pmu->cpus);
	vec_free(&booted.pmus);
	vec_free(&booted.cpus);
	vec_free(&booted.host_cpus);
	json_object_put(take_pointer(booted.facts));
	booted_by = 0;
}

void sim_boot(const char *name, const char *patch)
{
	shut_down();
	booted.facts = description_load(name, patch);
	booted_by = getpid();
	choose_cpus(&booted);
	if (!description_find(booted.facts, "pmus"))
		sim_fail("%s describes no PMUs", name);
	json_object_object_foreach(description_find(booted.facts, "pmus"), pmu, facts)
		for (uint32_t i = 0; facts && i < (description_number(facts, "instances") ?: 1);
		     i++)
			add_pmu(pmu, facts, i);
	tree_create(&booted);
	snprintf(sysfs_root, sizeof(sysfs_root), "%s/sys", booted.root);
	snprintf(procfs_root, sizeof(procfs_root), "%s/proc", booted.root);
}

static struct sim_machine *enter(void)
{
	pthread_mutex_lock(&lock);
	if (!booted.facts) {
		const char *name = getenv("TACHO_SIM");

		if (!name)
			sim_fail("set TACHO_SIM to a machine of tests/sim/machines");
		sim_boot(name, getenv("TACHO_SIM_PATCH"));
	}
	return &booted;
}

static void leave(struct sim_machine **machine)
{
	pthread_mutex_unlock(&lock);
}

#define auto_leave __attribute__((unused)) auto_call(leave)

static struct sim_event **find_event(const struct sim_machine *machine, int fd)
{
	vec_for_each(event, &machine->events)
		if ((*event)->fd == fd)
			return event;
	sim_fail("descriptor %d is not an open event", fd);
}

static int open_event(struct sim_machine *machine, struct sim_event *event, int group_fd)
{
	event->leader = group_fd < 0 ? event : *find_event(machine, group_fd);
	event->enabled = !event->attr.disabled || event->attr.enable_on_exec;
	event->share = 1;
	event->fd = driver_accept(machine, event)	?:
			    admit_place(machine, event) ?:
							  backing_open(machine, event);
	return event->fd;
}

int kernel_perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
		     unsigned long flags)
{
	auto_leave struct sim_machine *machine = enter();
	auto_free struct sim_event *event = malloc(sizeof(*event));

	if (!event)
		return -ENOMEM;
	*event = (struct sim_event){ *attr, pid ?: gettid(), cpu, flags };

	int status = admit_request(machine, attr, flags) ?: open_event(machine, event, group_fd);

	log_open(event, group_fd, status);
	if (status < 0)
		return status;
	if (vec_push(&machine->events, event) < 0)
		sim_fail("out of memory");
	schedule_start(machine, take_pointer(event));
	rings_refresh(machine);
	return status;
}

ssize_t kernel_read(int fd, void *buffer, size_t size)
{
	auto_leave struct sim_machine *machine = enter();
	struct sim_event *event = *find_event(machine, fd);

	/* A pinned event that found no counter is in the error state, which reads as empty. */
	if (event->attr.pinned && event->share == 0)
		return 0;

	ssize_t length = real_read(fd, buffer, size);

	if (length > 0)
		backing_convert(machine, event, buffer);
	rings_refresh(machine);
	return length;
}

int kernel_ioctl(int fd, unsigned long request, unsigned long argument)
{
	auto_leave struct sim_machine *machine = enter();
	struct sim_event *target = *find_event(machine, fd);

	if (request == PERF_EVENT_IOC_ID && !description_number(machine->facts, "kernel/id_ioctl"))
		return -ENOTTY;
	if (request == PERF_EVENT_IOC_SET_OUTPUT)
		target->ring =
			(int)argument < 0 ? NULL : (*find_event(machine, (int)argument))->ring;
	vec_for_each(each, &machine->events) {
		struct sim_event *event = *each;

		if (event != target &&
		    !(argument == PERF_IOC_FLAG_GROUP && event->leader == target->leader))
			continue;
		if (request == PERF_EVENT_IOC_RESET)
			event->count = (struct sim_total){ 0 };
		if (request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE)
			event->enabled = request == PERF_EVENT_IOC_ENABLE;
	}
	if (request == PERF_EVENT_IOC_ENABLE)
		schedule_start(machine, target);

	int status = real_ioctl(fd, request, argument);

	rings_refresh(machine);
	return status;
}

int kernel_mmap(int fd, size_t size, int protection, off_t offset, void **pages)
{
	auto_leave struct sim_machine *machine = enter();

	/* A real event's ring may take a simulated event's records too. */
	vec_for_each(event, &machine->events)
		if ((*event)->pmu)
			return ring_attach(machine, *find_event(machine, fd), size, offset, pages);
	return real_mmap(fd, size, protection, offset, pages);
}

void kernel_munmap(void *pages, size_t size)
{
	auto_leave struct sim_machine *machine = enter();

	if (!ring_detach(machine, pages, size))
		real_munmap(pages, size);
}

int kernel_poll(struct pollfd *fds, size_t count, uint64_t timeout_ns)
{
	int ready = real_poll(fds, count, timeout_ns);
	auto_leave struct sim_machine *machine = enter();

	rings_refresh(machine);
	return ready;
}

uint64_t kernel_read_counter(uint32_t counter)
{
	auto_leave struct sim_machine *machine = enter();

	return page_read_counter(machine, counter);
}

uint64_t kernel_read_ticks(void)
{
	auto_leave struct sim_machine *machine = enter();
	const struct sim_event *spe = spe_event(machine);

	return spe && spe->attr.use_clockid ? spe_ticks(clock_read_ns(spe->attr.clockid)) :
					      real_read_ticks();
}

void kernel_close(int fd)
{
	auto_leave struct sim_machine *machine = enter();
	struct sim_events *events = &machine->events;
	struct sim_event **slot = find_event(machine, fd);
	auto_free struct sim_event *closed = *slot;

	memmove(slot, slot + 1,
		(size_t)(events->at + --events->len - slot) * vec_element_size(events));
	vec_for_each(event, events)
		if ((*event)->leader == closed)
			(*event)->leader = *event;
	if (closed->ring && closed->ring->owner == closed)
		closed->ring->owner = NULL;
	map_for_each(total, &closed->sampled)
		free(total->pointer);
	map_free(&closed->sampled);
	real_close(fd);
}

bool kernel_cpuid(uint32_t leaf, uint32_t subleaf, uint32_t registers[4])
{
	auto_leave struct sim_machine *machine = enter();

	return cpuid_read(machine, leaf, registers);
}

const char *kernel_sysfs_root(void)
{
	auto_leave struct sim_machine *machine = enter();

	return sysfs_root;
}

const char *kernel_procfs_root(void)
{
	auto_leave struct sim_machine *machine = enter();

	return procfs_root;
}
