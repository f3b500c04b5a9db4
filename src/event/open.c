#include "event/open.h"

#include <fcntl.h>
#include <sys/resource.h>

#include "base/error.h"
#include "host/access.h"
#include "host/kernel.h"
#include "host/machine.h"

/* Descriptors for everything but events: the standard three, the output, files of procfs. */
#define SPARE_DESCRIPTORS 32

static int open_as_is(struct event *event, const struct event_place *place)
{
	unsigned long flags = place->flags | (event->late_cloexec ? 0 : PERF_FLAG_FD_CLOEXEC);
	struct perf_event_attr attr = event->attr; /* the kernel may overwrite its size */
	int fd = kernel_perf_open(&attr, place->tid, place->cpu, place->group_fd, flags);

	if (fd >= 0 && event->late_cloexec)
		fcntl(fd, F_SETFD, FD_CLOEXEC);
	return fd;
}

static int open_most_precise(struct event *event, const struct event_place *place)
{
	struct event trial = *event;
	int fd = open_as_is(&trial, place);

	while (trial.most_precise && trial.attr.precise_ip &&
	       (fd == -EOPNOTSUPP || fd == -EINVAL || fd == -ENOENT)) {
		trial.attr.precise_ip--;
		fd = open_as_is(&trial, place);
	}
	if (fd >= 0)
		*event = trial;
	return fd;
}

/* Gives up the newest request that changes no count. False if there is none left. */
static bool suit_older_kernel(struct event *event)
{
	struct perf_event_attr *attr = &event->attr;

	if (attr->read_format & EVENT_FORMAT_LOST) { /* Linux 6.0 */
		attr->read_format &= ~EVENT_FORMAT_LOST;
	} else if (attr->build_id) { /* 5.12 */
		attr->build_id = 0;
	} else if (attr->text_poke || attr->cgroup) { /* 5.9 and 5.7 */
		attr->text_poke = attr->cgroup = 0;
	} else if (attr->ksymbol || attr->bpf_event) { /* 5.1 */
		attr->ksymbol = attr->bpf_event = 0;
	} else if (attr->mmap2 || attr->comm_exec) { /* 3.16 */
		attr->mmap |= attr->mmap2;
		attr->mmap2 = attr->comm_exec = 0;
	} else if (!event->late_cloexec) { /* 3.14 */
		event->late_cloexec = true;
	} else {
		return false;
	}
	return true;
}

static int open_on_any_kernel(struct event *event, const struct event_place *place)
{
	int fd = open_most_precise(event, place);

	while (fd == -EINVAL && suit_older_kernel(event))
		fd = open_most_precise(event, place);
	return fd;
}

int event_open(struct event *event, const struct event_place *place)
{
	struct event trial = *event;
	int fd = event->missing_pmu || event->no_code ? -ENOENT : open_on_any_kernel(&trial, place);

	if (fd == -EACCES && !trial.levels_chosen && !trial.attr.exclude_kernel) {
		trial.attr.exclude_kernel = trial.attr.exclude_hv = 1;
		trial.attr.exclude_callchain_kernel =
			!!(trial.attr.sample_type & PERF_SAMPLE_CALLCHAIN);
		trial.kernel_denied = true;
		fd = open_on_any_kernel(&trial, place);
		/* Only the cores know in which mode they run, so for others the denial stands. */
		if ((fd == -EINVAL || fd == -EOPNOTSUPP) && trial.pmu && !trial.pmu->core)
			return -EACCES;
	}
	if (fd >= 0)
		*event = trial;
	return fd;
}

static enum access_level level_needed(const struct event *event, const struct event_place *place)
{
	const struct perf_event_attr *attr = &event->attr;
	bool knows_modes = !event->pmu || event->pmu->core;

	if (attr->type == PERF_TYPE_TRACEPOINT && attr->sample_type & PERF_SAMPLE_RAW)
		return ACCESS_RAW_TRACE;
	if (place->tid == -1 || place->flags & PERF_FLAG_PID_CGROUP)
		return ACCESS_SYSTEM;
	if (attr->sample_type & PERF_SAMPLE_PHYS_ADDR)
		return ACCESS_KERNEL;
	if (!attr->exclude_kernel &&
	    (event->levels_chosen || !knows_modes || event_needs_kernel(event)))
		return ACCESS_KERNEL;
	return ACCESS_USER;
}

static bool machine_has_core_pmu(void)
{
	struct pmus pmus = { 0 };
	const struct pmu_list *cores = pmus_cores(&pmus);
	bool has = cores && cores->len;

	pmus_free(&pmus);
	return has;
}

static bool opens_alone(const struct event *event, const struct event_place *place)
{
	struct event_place alone = *place;
	struct event trial = *event;

	alone.group_fd = -1;
	trial.attr.disabled = 1;

	int fd = event_open(&trial, &alone);

	if (fd >= 0)
		kernel_close(fd);
	return fd >= 0;
}

static void explain_invalid(const struct event *event, const struct event_place *place, int code,
			    struct tacho_error *err)
{
	const struct perf_event_attr *attr = &event->attr;

	if (event->missing_pmu) {
		error_describe(err, code, "this machine has no PMU called %s", event->missing_pmu);
		error_remedy(err,
			     "a VM has only the cores' PMU; elsewhere, load the unit's driver");
	} else if (event->no_code) {
		error_describe(err, code, "tacho knows no such event on this CPU");
		error_remedy(err, EVENT_SEE_LIST);
	} else if (event->attr.type == EVENT_TYPE_TIME) {
		error_describe(err, code, "it is a time that only 'tacho stat' takes");
	} else if (place->group_fd >= 0 && opens_alone(event, place)) {
		error_describe(err, code, "the PMU cannot count all of the group at once");
		error_remedy(err, "split the group, or leave its braces out");
	} else if (event->pmu && event->pmu->shared && place->tid != -1) {
		error_describe(err, code, "the PMU %s is shared by CPUs, and cannot follow a task",
			       event->pmu->name);
		error_remedy(err, "measure the whole machine, with -a");
	} else if (attr->precise_ip && !event->most_precise) {
		error_describe(err, code, "%s",
			       attr->sample_period ? "the PMU cannot sample it that precisely" :
						     "precision applies to sampling alone");
		error_remedy(err, "use :P, which takes what the PMU has");
	} else if (event->levels_chosen && event->pmu && !event->pmu->core) {
		error_describe(err, code, "the PMU %s cannot tell user space from the kernel",
			       event->pmu->name);
		error_remedy(err, "leave :u and :k out");
	} else if (attr->type == PERF_TYPE_BREAKPOINT) {
		error_describe(err, code, "the CPU cannot watch that address, length and access");
		error_remedy(err, "align the address to the length; x86 has :w and :rw, but no :r");
	} else if (attr->sample_period && code == EOPNOTSUPP) {
		error_describe(err, code, "the PMU can count it, but not sample it in this way");
		error_remedy(err, "sample cpu-clock, or count with 'tacho stat'");
	} else {
		error_describe(err, code, "the kernel does not support it on this CPU");
		error_remedy(err, EVENT_SEE_LIST);
	}
}

int event_explain(const struct event *event, const struct event_place *place, int status,
		  struct tacho_error *err)
{
	int code = -status;
	bool on_task = !(place->flags & PERF_FLAG_PID_CGROUP);

	switch (code) {
	case EACCES:
	case EPERM:
	case ENOSYS:
		access_explain_perf(code, level_needed(event, place), on_task ? place->tid : -1,
				    err);
		break;
	case ENOENT:
	case ENODEV:
	case ENXIO:
	case EOPNOTSUPP:
	case EINVAL:
		if (event_needs_core_pmu(event) && !machine_has_core_pmu())
			machine_explain_no_pmu(err);
		else
			explain_invalid(event, place, code, err);
		break;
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
	default:
		error_describe_system(err, code, "the kernel refused it");
	}
	return status;
}

int event_explain_descriptors(size_t needed, struct tacho_error *err)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	needed += SPARE_DESCRIPTORS;
	error_describe(err, EMFILE, "these events need %zu file descriptors, and the limit is %llu",
		       needed, (unsigned long long)limit.rlim_cur);
	error_remedy(err, "raise it (sudo prlimit --nofile=%zu --pid $$), or ask for fewer events",
		     needed);
	return -EMFILE;
}
