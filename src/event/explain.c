/* Why the kernel refused an event. Most drivers give one errno for many reasons. */
#include <sys/resource.h>

#include "base/error.h"
#include "event/drivers.h"
#include "event/open.h"
#include "host/access.h"
#include "host/files.h"
#include "host/machine.h"

static enum access_level level_needed(const struct event *event, const struct event_place *place)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->type == PERF_TYPE_TRACEPOINT && attr->sample_type & PERF_SAMPLE_RAW)
		return ACCESS_RAW_TRACE;
	if (place->tid == -1 || place->flags & PERF_FLAG_PID_CGROUP)
		return ACCESS_SYSTEM;
	if (attr->sample_type & PERF_SAMPLE_PHYS_ADDR ||
	    attr->branch_sample_type & (PERF_SAMPLE_BRANCH_KERNEL | PERF_SAMPLE_BRANCH_HV))
		return ACCESS_KERNEL;
	if (!attr->exclude_kernel &&
	    (event->levels_chosen || !driver_knows_modes(event) || event_needs_kernel(event)))
		return ACCESS_KERNEL;
	return ACCESS_USER;
}

static bool machine_has_core_pmu(void)
{
	auto_call(pmus_free) struct pmus pmus = { 0 };
	const struct pmu_list *cores = pmus_cores(&pmus);

	return cores && cores->len;
}

/* The cases in which the kernel was never asked, or could not have helped. */
static bool explain_unknown(const struct event *event, int code, struct tacho_error *err)
{
	if (event->missing_pmu) {
		error_describe(err, code, "this machine has no PMU called %s", event->missing_pmu);
		error_remedy(err,
			     "a VM has only the cores' PMU; elsewhere, load the unit's driver");
	} else if (event->no_code) {
		error_describe(err, code, "tacho knows no such event on this CPU");
		error_remedy(err, EVENT_SEE_LIST);
	} else if (event->attr.type == EVENT_TYPE_TIME) {
		error_describe(err, code, "it is a time that only 'tacho stat' takes");
	} else {
		return false;
	}
	return true;
}

static bool explain_ibs(const struct event *event, const struct event_place *place, int code,
			struct tacho_error *err)
{
	const struct perf_event_attr *attr = &event->attr;

	if (!attr->sample_period) {
		error_describe(err, code, "IBS takes samples, and counts nothing");
		error_remedy(err, "use 'tacho record' or 'tacho mem'");
	} else if (event->pmu->core && code != EINVAL) {
		error_describe(
			err, code,
			"AMD's CPUs sample only cycles and retired ops precisely, up to :pp");
		error_remedy(err, "use :P, which takes what the PMU has");
	} else if (place->tid != -1 && !machine_kernel_since(6, 2)) {
		error_describe(err, code, "IBS can follow a task only since Linux 6.2");
		error_remedy(err, "measure the whole machine, with -a");
	} else if ((attr->exclude_kernel || attr->exclude_user) && !machine_kernel_since(6, 14)) {
		error_describe(err, code,
			       "IBS can tell user space from the kernel only since Linux 6.14");
		error_remedy(err, "leave :u and :k out");
	} else {
		return false;
	}
	return true;
}

static bool explain_driver(const struct event *event, const struct event_place *place, int code,
			   struct tacho_error *err)
{
	if (driver_is_ibs(event))
		return explain_ibs(event, place, code, err);
	if (driver_is_spe(event) && event->attr.freq) {
		error_describe(err, code, "SPE writes a trace, and knows no frequency");
		error_remedy(err, "record it with 'tacho mem record'");
	} else if (driver_is_spe(event)) {
		error_describe(err, code, "this CPU's SPE lacks one of those filters");
	} else if (driver_is_slots_share(event) && code == EINVAL) {
		error_describe(err, code,
			       "a top-down share can only be counted, in a group that slots leads");
		error_remedy(err, "write {slots,%s} for 'tacho stat', or use 'tacho topdown'",
			     event->name);
	} else if (event->attr.exclude_idle && code == EOPNOTSUPP) {
		error_describe(err, code, "the PMU cannot tell idle time from other time");
		error_remedy(err, "leave :I out");
	} else {
		return false;
	}
	return true;
}

static void explain_precision(const struct event *event, int code, struct tacho_error *err)
{
	const char *hypervisor = machine_hypervisor();

	if (!event->attr.sample_period)
		error_describe(err, code, "precision applies to sampling alone");
	else if (hypervisor && event->pmu && pmu_capability(event->pmu, "max_precise") == 0)
		error_describe(err, code, "this VM (%s) has no precise sampling", hypervisor);
	else
		error_describe(err, code, "the PMU cannot sample it that precisely");
	error_remedy(err, "use :P, which takes what the PMU has");
}

static void explain_unsupported(const struct event *event, int code, struct tacho_error *err)
{
	const char *hypervisor = event_needs_core_pmu(event) ? machine_hypervisor() : NULL;

	/* ENXIO is for the registers that offcore, load-latency and front-end events need. */
	if (hypervisor && code == ENXIO) {
		error_describe(err, code, "this VM (%s) hides a register that it needs",
			       hypervisor);
		error_remedy(err, "measure on bare metal");
	} else {
		error_describe(err, code, "the kernel does not support it on this CPU");
		error_remedy(err, EVENT_SEE_LIST);
	}
}

int event_explain_old_kernel(const char *version, int status, struct tacho_error *err)
{
	error_describe(err, -status, "this way of sampling needs Linux %s or later", version);
	error_remedy(err, "use a newer kernel; on this one, 'tacho stat' can still count");
	return status;
}

/* The version of Linux that brought the latest of these attributes, or NULL. It clears them. */
static const char *drop_late_attributes(struct perf_event_attr *attr)
{
	const char *version = NULL;

	if (attr->sample_max_stack)
		version = "4.8";
	else if (attr->context_switch)
		version = "4.3";
	else if (attr->use_clockid)
		version = "4.1";
	else if (attr->sample_type & PERF_SAMPLE_IDENTIFIER)
		version = "3.12";
	attr->sample_max_stack = attr->context_switch = attr->use_clockid = attr->clockid = 0;
	attr->sample_type &= ~(uint64_t)PERF_SAMPLE_IDENTIFIER;
	return version;
}

static void explain_invalid(const struct event *event, const struct event_place *place, int code,
			    struct tacho_error *err)
{
	const struct perf_event_attr *attr = &event->attr;
	struct event_place alone = { place->tid, place->cpu, -1, place->flags };
	struct event plain = *event;
	const char *version = drop_late_attributes(&plain.attr);

	if (place->group_fd >= 0 && event_try(*event, &alone) == 0) {
		error_describe(err, code, "the PMU cannot count all of the group at once");
		error_remedy(err, "split the group, or leave its braces out");
	} else if (version && event_try(plain, &alone) == 0) {
		event_explain_old_kernel(version, -code, err);
	} else if (explain_driver(event, place, code, err)) {
		return;
	} else if (event->pmu && event->pmu->shared && place->tid != -1) {
		error_describe(err, code, "the PMU %s is shared by CPUs, and cannot follow a task",
			       event->pmu->name);
		error_remedy(err, "measure the whole machine, with -a");
	} else if (attr->precise_ip && !event->most_precise) {
		explain_precision(event, code, err);
	} else if (event->levels_chosen && event->pmu && !event->pmu->core) {
		error_describe(err, code, "the PMU %s cannot tell user space from the kernel",
			       event->pmu->name);
		error_remedy(err, "leave :u and :k out");
	} else if (attr->type == PERF_TYPE_BREAKPOINT) {
		error_describe(err, code, "the CPU cannot watch that address, length and access");
		error_remedy(err, "align the address to the length; x86 has :w and :rw, but no :r");
	} else if (attr->sample_period &&
		   (code == EOPNOTSUPP || (event->pmu && event->pmu->shared))) {
		error_describe(err, code, "the PMU can count it, but not sample it in this way");
		error_remedy(err, "sample cpu-clock, or count with 'tacho stat'");
	} else {
		explain_unsupported(event, code, err);
	}
}

static void explain_other(const struct event *event, const struct event_place *place, int code,
			  struct tacho_error *err)
{
	const char *pmu = event->pmu ? event->pmu->name : "cpu";

	switch (code) {
	case E2BIG:
		error_describe(err, code, "this kernel is too old for what is asked of it");
		break;
	case ESRCH:
		error_describe(err, code, "thread %d has ended", place->tid);
		break;
	case EBUSY:
		error_describe(err, code, "another program has the PMU to itself");
		error_remedy(err, "end the other profiler");
		break;
	case ENOSPC:
		error_describe(err, code, "the CPU has no breakpoint or counter left");
		error_remedy(err, "ask for fewer at once; most CPUs have four breakpoints");
		break;
	case EMFILE:
		error_describe(err, code, "this process may open no more files");
		error_remedy(err, "raise the limit, with ulimit -n");
		break;
	case ENODATA:
		error_describe(err, code,
			       "this CPU tells a load's source only beside a helper event");
		error_remedy(err, "write {%s/mem-loads-aux/,%s}, or use 'tacho mem record'", pmu,
			     event->name);
		break;
	case EOVERFLOW:
		error_describe(err, code, "the kernel follows at most %d frames",
			       access_setting("perf_event_max_stack"));
		access_remedy_setting("perf_event_max_stack", event->attr.sample_max_stack, err);
		break;
	default:
		error_describe_system(err, code, "the kernel refused it");
	}
}

int event_explain(const struct event *event, const struct event_place *place, int status,
		  struct tacho_error *err)
{
	int code = -status;
	bool on_task = !(place->flags & PERF_FLAG_PID_CGROUP);

	if (code == EACCES || code == EPERM || code == ENOSYS)
		access_explain_perf(code, level_needed(event, place), on_task ? place->tid : -1,
				    err);
	else if (code != ENOENT && code != ENODEV && code != ENXIO && code != EOPNOTSUPP &&
		 code != EINVAL)
		explain_other(event, place, code, err);
	else if (event_needs_core_pmu(event) && !machine_has_core_pmu())
		machine_explain_no_pmu(err);
	else if (!explain_unknown(event, code, err))
		explain_invalid(event, place, code, err);
	return status;
}

int event_explain_descriptors(size_t needed, struct tacho_error *err)
{
	auto_vec struct ids in_use = { 0 };
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	host_list_ids(&in_use, HOST_TASKS, "self/fd");
	needed += in_use.len + EVENT_SPARE_DESCRIPTORS;
	error_describe(err, EMFILE, "these events need %zu file descriptors, and the limit is %llu",
		       needed, (unsigned long long)limit.rlim_cur);
	error_remedy(err, "raise it (sudo prlimit --nofile=%zu --pid $$), or ask for fewer events",
		     needed);
	return -EMFILE;
}
