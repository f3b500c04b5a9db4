#include "count/group.h"

#include <sched.h>

#include "base/error.h"
#include "event/open.h"
#include "host/kernel.h"

#define FORMAT_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/*
 * A read gives the number of members, or a lone event's count; the two times; then the counts. In
 * a guarded group each count has an id, which for a lone event follows the times.
 */
enum {
	AT_FIRST,
	AT_ENABLED,
	AT_RUNNING,
	HEADER_WORDS
};

/* An inherited group cannot be read while a child's copy of it is being built or taken apart. */
#define ATTEMPTS_BESIDE_CHILD 1000

/* The kernel numbers events from 1. */
#define LOST_ID 0
#define NO_ID UINT64_MAX

static struct event_place place_of(const struct group *group)
{
	return (struct event_place){ group->tid, group->cpu, group->fds.len ? group->fds.at[0] : -1,
				     group->flags };
}

static int open_member(const struct group *group, struct event *event)
{
	struct event_place place = place_of(group);
	bool leads = group->fds.len == 0;
	struct event trial = *event;

	trial.attr.disabled = leads;
	trial.attr.enable_on_exec = leads && group->enable_on_exec;
	trial.attr.inherit = group->inherit;
	trial.attr.read_format = FORMAT_TIMES | (group->read_singly ? 0 : PERF_FORMAT_GROUP) |
				 (group->guarded ? PERF_FORMAT_ID : 0);
	if (!leads)
		trial.attr.pinned = trial.attr.exclusive = 0;

	int fd = event_open(&trial, &place);

	if (fd >= 0)
		*event = trial;
	return fd;
}

static int open_leader(struct group *group, struct event *event)
{
	struct group trial = *group;

	/* A child born between two members has too few for as long as it lives. */
	trial.read_singly |= group->inherit && group->tid > 0 && !group->enable_on_exec;

	int fd = open_member(&trial, event);

	/* Before Linux 4.13 an inherited group cannot be read at once. */
	if (fd == -EINVAL && trial.inherit && !trial.read_singly) {
		trial.read_singly = true;
		fd = open_member(&trial, event);
	}
	if (fd >= 0)
		group->read_singly = trial.read_singly;
	return fd;
}

/* NO_ID if it is no event, and before Linux 3.12. */
static uint64_t id_of(int fd)
{
	uint64_t id = NO_ID;

	kernel_ioctl(fd, PERF_EVENT_IOC_ID, (unsigned long)&id);
	return id;
}

int group_add(struct group *group, struct event *event, struct tacho_error *err)
{
	size_t members = group->fds.len + 1;

	if (vec_reserve(&group->fds, members) < 0 ||
	    vec_reserve(&group->buffer, members * (HEADER_WORDS + 2)) < 0 ||
	    (group->guarded && vec_reserve(&group->ids, members) < 0))
		return error_no_memory(err);

	int fd = group->fds.len ? open_member(group, event) : open_leader(group, event);
	struct event_place place = place_of(group);

	if (fd < 0)
		return err ? event_explain(event, &place, fd, err) : fd;
	group->fds.at[group->fds.len++] = fd;
	if (group->guarded)
		group->ids.at[group->ids.len++] = id_of(fd);
	return 0;
}

/* The members are always enabled, and so run whenever their leader does. */
static int tell_leader(const struct group *group, unsigned long request)
{
	return group->fds.len ? kernel_ioctl(group->fds.at[0], request, 0) : 0;
}

int group_enable(const struct group *group)
{
	return tell_leader(group, PERF_EVENT_IOC_ENABLE);
}

int group_disable(const struct group *group)
{
	return tell_leader(group, PERF_EVENT_IOC_DISABLE);
}

static inline __attribute__((always_inline)) int read_words(int fd, uint64_t *words, size_t count)
{
	size_t size = count * sizeof(*words);
	ssize_t got = kernel_read(fd, words, size);

	for (int i = 0; got == -ECHILD && i < ATTEMPTS_BESIDE_CHILD; i++) {
		sched_yield();
		got = kernel_read(fd, words, size);
	}
	if (got < 0)
		return (int)got;
	return (size_t)got == size ? 0 : -ENODATA;
}

static bool is_foreign(const struct group *group, size_t member, const uint64_t *id)
{
	return group->guarded && group->ids.at[member] != *id && group->ids.at[member] != NO_ID;
}

static int read_singly(const struct group *group, struct reading *readings)
{
	size_t each = HEADER_WORDS + group->guarded;
	uint64_t *words = group->buffer.at;

	for (size_t i = 0; i < group->fds.len; i++) {
		int status = read_words(group->fds.at[i], words + i * each, each);

		if (status < 0 || is_foreign(group, i, words + i * each + HEADER_WORDS))
			return status ?: -ENODATA;
	}
	for (size_t i = 0; i < group->fds.len; i++, words += each)
		readings[i] =
			(struct reading){ words[AT_FIRST], words[AT_ENABLED], words[AT_RUNNING] };
	return 0;
}

static int read_together(const struct group *group, struct reading *readings)
{
	size_t each = 1 + group->guarded;
	uint64_t *words = group->buffer.at, *counts = words + HEADER_WORDS;
	int status = read_words(group->fds.at[0], words, HEADER_WORDS + each * group->fds.len);

	if (status < 0 || words[AT_FIRST] != group->fds.len || is_foreign(group, 0, counts + 1))
		return status ?: -ENODATA;
	for (size_t i = 0; i < group->fds.len; i++)
		readings[i] =
			(struct reading){ counts[i * each], words[AT_ENABLED], words[AT_RUNNING] };
	return 0;
}

static bool owns(const struct group *group, size_t member)
{
	return !group->guarded || group->ids.at[member] == id_of(group->fds.at[member]);
}

/* One read of the program's file cannot be taken back, but there need be no second. */
static int check_loss(const struct group *group, int status)
{
	for (size_t i = 0; i < group->fds.len; i++) {
		if (!owns(group, i)) {
			group->ids.at[0] = LOST_ID;
			return -EBADF;
		}
	}
	return status;
}

int group_read(const struct group *group, struct reading *readings)
{
	if (group->ids.len && group->ids.at[0] == LOST_ID)
		return -EBADF;

	int status = group->read_singly || !group->fds.len ? read_singly(group, readings) :
							     read_together(group, readings);

	return status < 0 ? check_loss(group, status) : 0;
}

void group_close(struct group *group)
{
	/* The leader last: without it, each member would become a group of its own. */
	while (group->fds.len)
		if (owns(group, --group->fds.len))
			kernel_close(group->fds.at[group->fds.len]);
	vec_free(&group->ids);
	vec_free(&group->fds);
	vec_free(&group->buffer);
}
