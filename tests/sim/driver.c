/* The rules of the PMU drivers: which PMU takes an event, as what, and what it refuses. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "model.h"

#define INTEL_SLOTS 0x0400
#define INTEL_LOAD_LATENCY 0x01cd
#define INTEL_LOAD_HELPER 0x8203
#define AMD_CYCLES 0x76
#define AMD_RETIRED_OPS 0xc1
#define IBS_SOFTWARE_FILTER 0x1
#define ARM_CHAIN 0x1e
#define SPE_PRIVILEGED_DATA 0x6 /* physical addresses and physical time */

static bool is_generic(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

static const struct sim_pmu *pmu_of_type(const struct sim_machine *machine, uint32_t type)
{
	vec_for_each(pmu, &machine->pmus)
		if (pmu->type == type)
			return pmu;
	return NULL;
}

static const struct sim_pmu *pmu_of_driver(const struct sim_machine *machine, const char *driver)
{
	vec_for_each(pmu, &machine->pmus)
		if (has_driver(pmu, driver))
			return pmu;
	return NULL;
}

static const struct sim_pmu *choose_pmu(const struct sim_machine *machine,
					const struct perf_event_attr *attr, int cpu)
{
	uint32_t named = (uint32_t)(attr->config >> PERF_PMU_TYPE_SHIFT);

	if (!is_generic(attr) && attr->type != PERF_TYPE_RAW)
		return pmu_of_type(machine, attr->type);
	if (is_generic(attr) && named &&
	    description_number(machine->facts, "kernel/extended_types"))
		return pmu_of_type(machine, named);
	/* Arm's core PMUs have types of their own, and take these when no other PMU does. */
	vec_for_each(pmu, &machine->pmus)
		if (has_driver(pmu, "arm") && (cpu < 0 || ids_contain(&pmu->cpus, cpu)))
			return pmu;
	return pmu_of_type(machine, PERF_TYPE_RAW);
}

uint64_t driver_generic_code(const struct sim_pmu *pmu, uint64_t config)
{
	char path[32];

	snprintf(path, sizeof(path), "generic/%" PRIu64, config);
	return (uint64_t)description_number(pmu->facts, path);
}

/* As in the drivers' tables, 0 is an event that the CPU lacks and -1 one that has no meaning. */
static int64_t cache_code(const struct sim_pmu *pmu, uint64_t config)
{
	static const char *const caches[] = {
		"l1d", "l1i", "llc", "dtlb", "itlb", "branch", "node"
	};
	uint64_t cache = config & 0xff, operation = config >> 8 & 0xff, miss = config >> 16 & 0xff;
	char path[32];

	if (cache >= ARRAY_SIZE(caches) || operation >= PERF_COUNT_HW_CACHE_OP_MAX || miss > 1)
		return -1;
	snprintf(path, sizeof(path), "cache/%s/%d", caches[cache], (int)(2 * operation + miss));
	return description_number(pmu->facts, path);
}

static int map_event(const struct sim_machine *machine, struct sim_event *event)
{
	uint64_t config = event->attr.config;
	int64_t code;

	if (!is_generic(&event->attr)) {
		event->code = config;
		return 0;
	}
	if (description_number(machine->facts, "kernel/extended_types"))
		config &= PERF_HW_EVENT_MASK;
	if (event->attr.type == PERF_TYPE_HW_CACHE)
		code = cache_code(event->pmu, config);
	else
		code = config < PERF_COUNT_HW_MAX ?
			       (int64_t)driver_generic_code(event->pmu, config) :
			       -1;
	if (code <= 0)
		return code ? -EINVAL : -ENOENT;
	event->code = (uint64_t)code;
	return 0;
}

static int accept_x86(const struct sim_machine *machine, struct sim_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	const struct sim_pmu *pmu = event->pmu;

	if (attr->precise_ip > description_number(pmu->facts, "sysfs/caps/max_precise"))
		return -EOPNOTSUPP;
	if (attr->precise_ip && !is_sampling(event))
		return -EINVAL;

	int status = map_event(machine, event);

	if (status < 0)
		return status;
	event->counters = schedule_constraint(pmu, event->code, attr->precise_ip);
	if (attr->precise_ip && description_find(pmu->facts, "precise_counters"))
		event->counters &= description_bits(pmu->facts, "precise_counters");
	if (attr->precise_ip == 3 && description_find(pmu->facts, "most_precise_counters"))
		event->counters &= description_bits(pmu->facts, "most_precise_counters");
	return event->counters ? 0 : -EINVAL;
}

static bool group_has(const struct sim_machine *machine, const struct sim_event *event,
		      uint64_t code)
{
	vec_for_each(member, &machine->events)
		if ((*member)->leader == event->leader && (*member)->code == code)
			return true;
	return false;
}

static int accept_intel(const struct sim_machine *machine, struct sim_event *event)
{
	const struct sim_event *leader = event->leader;
	const struct sim_pmu *pmu = event->pmu;
	int status = accept_x86(machine, event);
	struct json_object *extra = schedule_rule(pmu, "extra_register_users", event->code);

	if (status < 0)
		return status;
	/* The top-down metrics are fractions of the slots counter, which has to lead them. */
	if (event->counters >> INTEL_FIRST_METRIC_COUNTER &&
	    (leader->code != INTEL_SLOTS || is_sampling(leader) || is_sampling(event)))
		return -EINVAL;
	if (description_number(pmu->facts, "loads_need_helper") &&
	    (uint16_t)event->code == INTEL_LOAD_LATENCY &&
	    event->attr.sample_type & PERF_SAMPLE_DATA_SRC &&
	    !group_has(machine, event, INTEL_LOAD_HELPER))
		return -ENODATA;
	if (extra && !description_length(description_find(pmu->facts, "extra_registers")))
		return -ENXIO;
	if (extra)
		event->extra_register = 1 + (int)description_number(extra, "register");
	event->halves_counters = description_number(machine->facts, "threads_per_core") > 1 &&
				 schedule_rule(pmu, "smt_erratum", event->code);
	return event->code & INTEL_ANY_THREAD && paranoid_above(machine, 0) ? -EACCES : 0;
}

static bool excludes_anything(const struct perf_event_attr *attr)
{
	return attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ||
	       attr->exclude_idle || attr->exclude_host || attr->exclude_guest;
}

static int accept_ibs(const struct sim_machine *machine, struct sim_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	bool filters = attr->config2 & IBS_SOFTWARE_FILTER &&
		       description_find(event->pmu->facts, "sysfs/format/swfilt");

	if (filters ? attr->exclude_idle || attr->exclude_host || attr->exclude_guest :
		      excludes_anything(attr))
		return -EINVAL;
	if (!is_sampling(event) ||
	    (event->pid != -1 && !description_number(machine->facts, "kernel/ibs_follows_tasks")))
		return -EINVAL;
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		return -EOPNOTSUPP;
	event->code = 0;
	event->counters = 1;
	return 0;
}

static int accept_amd(const struct sim_machine *machine, struct sim_event *event)
{
	const struct sim_pmu *ibs = pmu_of_driver(machine, "ibs-op");
	const struct perf_event_attr *attr = &event->attr;

	if (!attr->precise_ip || !ibs)
		return accept_x86(machine, event);
	if (attr->precise_ip > 2)
		return -EOPNOTSUPP;
	if (!(attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_CPU_CYCLES) &&
	    !(attr->type == PERF_TYPE_RAW &&
	      (attr->config == AMD_CYCLES || attr->config == AMD_RETIRED_OPS)))
		return -ENOENT;
	event->pmu = ibs;
	return accept_ibs(machine, event);
}

/* This driver takes any precise_ip, and any raw code, without being able to honour them. */
static int accept_arm(const struct sim_machine *machine, struct sim_event *event)
{
	int status = map_event(machine, event);

	if (status < 0)
		return status;
	if (event->code == ARM_CHAIN ||
	    (event->attr.config1 & ARM_WANTS_USER_READS && event->pid == -1))
		return -EINVAL;
	if (event->attr.exclude_idle ||
	    (description_number(event->pmu->facts, "needs_exclude_guest") &&
	     !event->attr.exclude_guest))
		return -EOPNOTSUPP;
	event->counters = schedule_constraint(event->pmu, event->code, false);
	return 0;
}

static int accept_spe(const struct sim_machine *machine, struct sim_event *event)
{
	if (event->attr.exclude_idle)
		return -EOPNOTSUPP;
	event->counters = 1;
	if (event->attr.freq)
		return -EINVAL;
	return event->attr.config & SPE_PRIVILEGED_DATA && paranoid_above(machine, 1) ? -EACCES : 0;
}

static int accept_msr(const struct sim_machine *machine, struct sim_event *event)
{
	event->code = event->attr.config;
	return is_sampling(event) || excludes_anything(&event->attr) ? -EINVAL : 0;
}

static int accept_uncore(const struct sim_machine *machine, struct sim_event *event)
{
	event->counters = event->pmu->counters;
	return event->cpu < 0 ? -EINVAL : accept_msr(machine, event);
}

static const struct {
	const char *name;
	int (*accept)(const struct sim_machine *machine, struct sim_event *event);
} drivers[] = {
	{ "intel", accept_intel },   { "amd", accept_amd },	  { "ibs-op", accept_ibs },
	{ "ibs-fetch", accept_ibs }, { "arm", accept_arm },	  { "spe", accept_spe },
	{ "msr", accept_msr },	     { "uncore", accept_uncore },
};

int driver_accept(const struct sim_machine *machine, struct sim_event *event)
{
	const struct sim_pmu *pmu = choose_pmu(machine, &event->attr, event->cpu);

	if (pmu && has_driver(pmu, "host"))
		return is_generic(&event->attr) ? -ENOENT : 0;
	if (!pmu || (event->cpu >= 0 && !ids_contain(&pmu->cpus, event->cpu)))
		return -ENOENT;
	if (event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK &&
	    !description_number(pmu->facts, "sysfs/caps/branches"))
		return -EOPNOTSUPP;
	event->pmu = pmu;
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++) {
		if (!has_driver(pmu, drivers[i].name))
			continue;

		int status = drivers[i].accept(machine, event);

		event->rate = script_rate(event, NULL);
		return status;
	}
	sim_fail("the PMU %s has no known driver", pmu->name);
}
