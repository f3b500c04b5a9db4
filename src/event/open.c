#include "event/open.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>

#include "event/drivers.h"
#include "host/kernel.h"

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
	/* Newer kernels deny a user the kernel's call chains, even of an event in user space. */
	if (event->attr.exclude_kernel && (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN))
		event->attr.exclude_callchain_kernel = 1;

	int fd = open_most_precise(event, place);

	while (driver_rephrase(event, fd) || (fd == -EINVAL && suit_older_kernel(event)))
		fd = open_most_precise(event, place);
	return fd;
}

/* A new descriptor is the lowest that is free, so a high one tells that few are left. */
static bool is_spare(int fd)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
	       (rlim_t)fd >=
		       limit.rlim_cur - min_of(limit.rlim_cur / 4, (rlim_t)EVENT_SPARE_DESCRIPTORS);
}

int event_open(struct event *event, const struct event_place *place)
{
	struct event trial = *event;
	int fd = event->missing_pmu || event->no_code ? -ENOENT : open_on_any_kernel(&trial, place);

	if (fd == -EACCES && !trial.levels_chosen && !trial.attr.exclude_kernel) {
		trial.attr.exclude_kernel = trial.attr.exclude_hv = 1;
		trial.kernel_denied = true;
		fd = open_on_any_kernel(&trial, place);
		if ((fd == -EINVAL || fd == -EOPNOTSUPP) && !driver_knows_modes(&trial))
			return -EACCES;
	}
	if (fd >= 0 && is_spare(fd)) {
		kernel_close(fd);
		return -EMFILE;
	}
	if (fd >= 0)
		*event = trial;
	return fd;
}

int event_try(struct event event, const struct event_place *place)
{
	event.attr.disabled = 1;

	int fd = event_open(&event, place);

	if (fd < 0)
		return fd;
	kernel_close(fd);
	return 0;
}
