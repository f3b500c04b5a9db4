#include "event/drivers.h"

#include <errno.h>

#include "base/macros.h"

/* An event code of 0, and a unit mask from 0x80 on. */
#define SHARE_MASK 0x80ff
#define SHARE_CODE 0x8000
#define SLOTS_CODE 0x0400

static const struct pmu ibs_op = { "ibs_op" };

bool driver_is_ibs(const struct event *event)
{
	if (!event->pmu || !event->pmu->core)
		return event->pmu && text_after(event->pmu->name, "ibs_");
	return event->attr.precise_ip && !event->most_precise && pmu_exists(ibs_op.name);
}

void driver_suit_group(struct event *member)
{
	if (member->most_precise && member->pmu && member->pmu->core && pmu_exists(ibs_op.name))
		member->attr.precise_ip = 0;
}

static bool has_x86_code(const struct event *event)
{
	return event->pmu && event->pmu->core && text_after(event->pmu->name, "cpu") &&
	       !event_is_generic(event);
}

bool driver_must_join(const struct event *event, const struct event *leader)
{
	return driver_is_slots_share(event) && has_x86_code(leader) && leader->pmu == event->pmu &&
	       leader->attr.config == SLOTS_CODE;
}

bool driver_is_slots_share(const struct event *event)
{
	return has_x86_code(event) && (event->attr.config & SHARE_MASK) == SHARE_CODE;
}

/* IBS samples every mode. Since Linux 6.14 its driver drops the unwanted samples on request. */
static bool filter_ibs(struct event *event)
{
	struct perf_event_attr *attr = &event->attr;

	return (attr->exclude_kernel || attr->exclude_user) && !attr->config2 &&
	       driver_is_ibs(event) && pmu_set_term(&ibs_op, "swfilt", 1, attr, NULL) == 0;
}

/*
 * Before Linux 6.6, a generic event cannot name one of an Arm CPU's types of core. Samples are
 * taken on one CPU, which names it as well; a count that follows a task needs the core's own code.
 */
static bool name_arm_core(struct event *event)
{
	static const struct {
		const char *name;
		uint16_t code;
	} architected[] = {
		[PERF_COUNT_HW_CPU_CYCLES] = { "cpu_cycles", 0x11 },
		[PERF_COUNT_HW_INSTRUCTIONS] = { "inst_retired", 0x08 },
		[PERF_COUNT_HW_CACHE_REFERENCES] = { "l1d_cache", 0x04 },
		[PERF_COUNT_HW_CACHE_MISSES] = { "l1d_cache_refill", 0x03 },
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = { "br_retired", 0x21 },
		[PERF_COUNT_HW_BRANCH_MISSES] = { "br_mis_pred", 0x10 },
		[PERF_COUNT_HW_BUS_CYCLES] = { "bus_cycles", 0x1d },
		[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = { "stall_frontend", 0x23 },
		[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = { "stall_backend", 0x24 },
	};
	struct perf_event_attr *attr = &event->attr;
	uint32_t id = (uint32_t)attr->config;
	struct pmu_event listed;

	if (!event->some_cores || attr->type != PERF_TYPE_HARDWARE || attr->config == id ||
	    id >= ARRAY_SIZE(architected) ||
	    pmu_find_event(event->pmu->name, architected[id].name, &listed) < 0)
		return false;
	attr->type = attr->sample_period ? attr->type : event->pmu->type;
	attr->config = attr->sample_period ? id : architected[id].code;
	return true;
}

/* Apple's cores cannot count in a guest, and their driver wants to be told not to. */
static bool leave_guests_out(struct event *event)
{
	struct perf_event_attr *attr = &event->attr;

	if (!event->pmu || !event->pmu->core || text_after(event->pmu->name, "cpu") ||
	    attr->exclude_guest || attr->exclude_host)
		return false;
	attr->exclude_guest = 1;
	return true;
}

bool driver_rephrase(struct event *event, int status)
{
	if (status == -EOPNOTSUPP)
		return leave_guests_out(event);
	return (status == -EINVAL && filter_ibs(event)) ||
	       ((status == -EINVAL || status == -ENOENT) && name_arm_core(event));
}
