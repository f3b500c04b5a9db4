/* Opening, reading and closing the events of one thread or CPU. */
#include "base/error.h"
#include "capture/counting/state.h"
#include "host/machine.h"
#include "host/topology.h"

static bool is_shared(const struct event *event)
{
	return event->pmu && event->pmu->shared;
}

static struct scope scope_at(enum split split, const struct target_site *at)
{
	struct scope scope = { .split = split };

	if (split == SPLIT_CPU)
		scope.cpu = at->cpu;
	else if (split == SPLIT_THREAD)
		scope.tid = max_of(at->tid, 0);
	if (split == SPLIT_NONE || split == SPLIT_CPU || split == SPLIT_THREAD)
		return scope;

	struct cpu_place place = topology_place(at->cpu);

	scope.node = split == SPLIT_NODE ? place.node : 0;
	scope.socket = split != SPLIT_NODE ? place.socket : 0;
	scope.die = split == SPLIT_DIE || split == SPLIT_CORE ? place.die : 0;
	scope.core = split == SPLIT_CORE ? place.core : 0;
	return scope;
}

static struct site *site_add(struct counting *counting, const struct target_site *at)
{
	auto_free struct site *site =
		calloc(1, sizeof(*site) + counting->events.len * sizeof(site->slots[0]));

	if (!site || vec_push(&counting->sites, site) < 0)
		return NULL;
	site->at = *at;
	site->scope = scope_at(counting->options.split, at);
	return take_pointer(site);
}

static struct site_group *start_group(const struct counting *counting, struct site *site)
{
	const struct target_spec *spec = target_spec(counting->target);
	struct site_group *added = vec_extend(&site->groups, 1);
	bool apart = counting->options.split == SPLIT_THREAD;
	bool launched = !site->shared && !counting->started &&
			target_kind(counting->target) == TARGET_COMMAND;

	if (added)
		added->group = (struct group){
			.tid = site->at.tid,
			.cpu = site->at.cpu,
			.flags = site->at.flags,
			.inherit = !counting->options.no_inherit && !apart &&
				   (launched || ids_contain(&spec->pids, site->at.process)),
			.enable_on_exec = launched && !counting->options.paused,
		};
	return added;
}

static int join_group(struct site_group *group, struct counted_event *counted, size_t index,
		      struct tacho_error *err)
{
	if (!group || vec_reserve(&group->events, group->events.len + 1) < 0)
		return -ENOMEM;

	int status = group_add(&group->group, &counted->event, err);

	if (status == 0)
		group->events.at[group->events.len++] = index;
	return status;
}

static bool site_has_gone(const struct event *event, int status)
{
	/* Some drivers say ENODEV of an event that they lack. */
	return status == -ESRCH || (status == -ENODEV && event->attr.type == PERF_TYPE_SOFTWARE);
}

/* Fails only for what is no fault of the event. */
static int open_event(struct counting *counting, struct site *site, size_t index)
{
	struct counted_event *counted = &counting->events.at[index];
	struct site_group *group = &site->groups.at[site->groups.len - 1];
	bool lacks_pmu = event_needs_core_pmu(&counted->event) && !counted->event.pmu;
	struct tacho_error refusal, *err = counted->refusal.code || lacks_pmu ? NULL : &refusal;
	int status = join_group(group, counted, index, err);

	if (status == -EINVAL && counted->event.weak && group->events.len)
		status = join_group(start_group(counting, site), counted, index, err);
	if (status == -ENOMEM || status == -EMFILE || site_has_gone(&counted->event, status))
		return status;
	site->slots[index].opened = status == 0;
	if (status == 0 && !counted->opened) {
		counted->opened = true;
		if (!counting->in_guest && event_needs_core_pmu(&counted->event))
			counting->in_guest = machine_hypervisor() != NULL;
	}
	/* No permission would help with a counter that is not there. Finding out why is slow. */
	if (status < 0 && lacks_pmu && !counting->no_pmu.code)
		machine_explain_no_pmu(&counting->no_pmu);
	if (status < 0 && !counted->refusal.code)
		counted->refusal = lacks_pmu ? counting->no_pmu : refusal;
	return 0;
}

static bool belongs_at(const struct counting *counting, const struct site *site, size_t cgroup,
		       const struct event *event)
{
	size_t request = counting->events.at[event->leader].event.request;

	if (event->attr.type == EVENT_TYPE_TIME || is_shared(event) != site->shared)
		return false;
	if (counting->options.cgroup_per_request && !site->shared && cgroup != request)
		return false;
	return event_covers_cpu(event, site->at.cpu);
}

static int open_events(struct counting *counting, struct site *site, size_t cgroup)
{
	size_t leader = SIZE_MAX;
	int status = 0;

	for (size_t i = 0; i < counting->events.len; i++) {
		const struct event *event = &counting->events.at[i].event;

		if (!belongs_at(counting, site, cgroup, event))
			continue;
		site->slots[i].wanted = true;
		/* One that is refused everywhere takes none. */
		counting->descriptors_wanted +=
			counting->events.at[i].opened || !counting->events.at[i].refusal.code;
		if (status == 0 && event->leader != leader && !start_group(counting, site))
			status = -ENOMEM;
		leader = event->leader;
		status = status ?: open_event(counting, site, i);
	}
	if (status < 0) {
		site_close(site);
		free(counting->sites.at[--counting->sites.len]);
	} else if (counting->started && counting->enabled) {
		site_enable(site, true);
	}
	return status;
}

int site_open_thread(struct counting *counting, const struct target_site *at)
{
	struct site *site = site_add(counting, at);

	if (!site)
		return -ENOMEM;
	if (counting->options.split == SPLIT_THREAD)
		threads_name(site);
	return open_events(counting, site, 0);
}

int site_open_cpu(struct counting *counting, int cpu)
{
	int status = 0;

	for (size_t i = 0; i < counting->cgroups.len; i++) {
		const struct counted_cgroup *cgroup = &counting->cgroups.at[i];
		struct target_site at = { -1, cgroup->fd, cpu,
					  cgroup->name ? PERF_FLAG_PID_CGROUP : 0 };
		struct site *site = site_add(counting, &at);

		if (!site)
			return -ENOMEM;
		site->scope.cgroup = cgroup->name;
		status = open_events(counting, site, i) ?: status;
	}
	return status ?: cpus_add_witness(counting, cpu);
}

/* The CPUs that stand for the PMU's units: those among the chosen CPUs, if there are any. */
static int add_unit_cpus(const struct pmu *pmu, const struct ids *chosen, struct ids *cpus)
{
	bool any_chosen = false;

	vec_for_each(cpu, &pmu->cpus)
		any_chosen |= ids_contain(chosen, *cpu);
	vec_for_each(cpu, &pmu->cpus)
		if ((!any_chosen || ids_contain(chosen, *cpu)) && vec_push(cpus, *cpu) < 0)
			return -ENOMEM;
	return 0;
}

int site_open_shared(struct counting *counting)
{
	const struct ids *chosen = &target_spec(counting->target)->cpus;
	auto_vec struct ids cpus = { 0 };
	int status = 0;

	vec_for_each(counted, &counting->events)
		if (is_shared(&counted->event) &&
		    add_unit_cpus(counted->event.pmu, chosen, &cpus) < 0)
			return -ENOMEM;
	ids_sort(&cpus);
	vec_for_each(cpu, &cpus) {
		struct site *site = site_add(counting, &(struct target_site){ -1, -1, *cpu });

		if (!site)
			return -ENOMEM;
		site->shared = true;
		status = open_events(counting, site, 0) ?: status;
	}
	return status;
}

void site_enable(const struct site *site, bool enable)
{
	vec_for_each(each, &site->groups)
		(enable ? group_enable : group_disable)(&each->group);
}

/* A CPU that goes offline breaks its groups up, and leaves each member a group of one. */
static int read_broken_group(const struct group *group, struct reading *readings)
{
	struct group member = *group;
	int status = 0;

	member.fds.len = 1;
	for (size_t i = 0; status == 0 && i < group->fds.len; i++, member.fds.at++)
		status = group_read(&member, &readings[i]);
	return status;
}

void site_read(struct counting *counting, struct site *site)
{
	struct reading *readings = counting->scratch.at;

	vec_for_each(each, &site->groups) {
		int status = group_read(&each->group, readings);

		if (status == -ENODATA && site->at.cpu >= 0)
			status = read_broken_group(&each->group, readings);
		for (size_t i = 0; i < each->events.len; i++) {
			struct slot *slot = &site->slots[each->events.at[i]];

			slot->evicted = status < 0;
			if (status == 0)
				slot->now = readings[i];
		}
	}
}

void site_close(struct site *site)
{
	vec_for_each(each, &site->groups) {
		group_close(&each->group);
		vec_free(&each->events);
	}
	vec_free(&site->groups);
	site->closed = true;
}
