/* What perf_event_open() checks of any event. The order decides which error a caller sees. */
#include <errno.h>
#include <linux/capability.h>

#include "model.h"

static int64_t fact(const struct sim_machine *machine, const char *path)
{
	return description_number(machine->facts, path);
}

static bool capable(const struct sim_machine *machine, int capability)
{
	return description_bits(machine->facts, "capabilities") >> capability & 1;
}

static bool privileged(const struct sim_machine *machine)
{
	return capable(machine, CAP_PERFMON) || capable(machine, CAP_SYS_ADMIN);
}

bool paranoid_above(const struct sim_machine *machine, int level)
{
	return fact(machine, "sysctl/perf_event_paranoid") > level && !privileged(machine);
}

/* The word of one-bit fields, from "disabled" on. */
static uint64_t attr_flags(const struct perf_event_attr *attr)
{
	uint64_t flags;

	memcpy(&flags, (const char *)attr + offsetof(struct perf_event_attr, read_format) + 8, 8);
	return flags;
}

static int check_known(const struct sim_machine *machine, struct perf_event_attr *attr)
{
	size_t known = (size_t)fact(machine, "kernel/attr_size");
	size_t size = attr->size ?: PERF_ATTR_SIZE_VER0;
	bool unknown = size < PERF_ATTR_SIZE_VER0;

	for (size_t i = known; i < min_of(size, sizeof(*attr)); i++)
		unknown |= ((const char *)attr)[i] != 0;
	if (unknown) {
		attr->size = (uint32_t)known;
		return -E2BIG;
	}
	if (attr_flags(attr) >> fact(machine, "kernel/flag_bits") ||
	    attr->sample_type >> fact(machine, "kernel/sample_bits") ||
	    attr->read_format >> fact(machine, "kernel/read_format_bits"))
		return -EINVAL;
	return 0;
}

static int check_permission(const struct sim_machine *machine, const struct perf_event_attr *attr)
{
	int64_t denies_all = fact(machine, "kernel/paranoid_denies_all");
	bool sees_kernel = !attr->exclude_kernel || attr->sample_type & PERF_SAMPLE_PHYS_ADDR;

	if (denies_all && fact(machine, "sysctl/perf_event_paranoid") >= denies_all &&
	    !capable(machine, CAP_SYS_ADMIN))
		return -EACCES;
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN && !attr->exclude_callchain_kernel)
		sees_kernel |= fact(machine, "kernel/guards_kernel_callchains");
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		sees_kernel |= !!(attr->branch_sample_type & PERF_SAMPLE_BRANCH_KERNEL);
	if (sees_kernel && paranoid_above(machine, 1))
		return -EACCES;
	return attr->namespaces && !privileged(machine) ? -EACCES : 0;
}

int admit_request(const struct sim_machine *machine, struct perf_event_attr *attr,
		  unsigned long flags)
{
	if (fact(machine, "seccomp_errno"))
		return -(int)fact(machine, "seccomp_errno");
	if (!description_find(machine->facts, "sysctl/perf_event_paranoid"))
		return -ENOSYS;
	if (flags >> fact(machine, "kernel/open_flag_bits"))
		return -EINVAL;

	int status = check_known(machine, attr) ?: check_permission(machine, attr);

	if (status < 0)
		return status;
	if (attr->freq &&
	    attr->sample_freq > (uint64_t)fact(machine, "sysctl/perf_event_max_sample_rate"))
		return -EINVAL;
	if (attr->inherit && attr->sample_type & PERF_SAMPLE_READ &&
	    !(fact(machine, "kernel/inherits_sample_read") && attr->sample_type & PERF_SAMPLE_TID))
		return -EINVAL;
	if (attr->inherit && attr->read_format & PERF_FORMAT_GROUP &&
	    !fact(machine, "kernel/inherits_group_read"))
		return -EINVAL;
	if (attr->type == PERF_TYPE_SOFTWARE &&
	    attr->config >= (uint64_t)fact(machine, "kernel/software_events"))
		return -ENOENT;
	return 0;
}

int admit_place(const struct sim_machine *machine, const struct sim_event *event)
{
	bool on_task = event->pid != -1 && !(event->flags & PERF_FLAG_PID_CGROUP);

	if (!on_task && paranoid_above(machine, 0))
		return -EACCES;
	vec_for_each(other, &machine->events)
		if ((*other)->leader == event->leader && (*other)->pmu && event->pmu &&
		    (*other)->pmu != event->pmu)
			return -EINVAL;
	return schedule_group_fits(machine, event) ? 0 : -EINVAL;
}
