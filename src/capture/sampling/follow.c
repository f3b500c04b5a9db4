#include "capture/sampling/follow.h"

#include "base/figure.h"
#include "event/open.h"
#include "host/kernel.h"

int follower_notice(struct follower *follower, const struct record *record)
{
	if (record->kind == RECORD_FORK)
		return vec_push(&follower->births, record->task.tid);
	return record->kind == RECORD_EXIT ? vec_push(&follower->deaths, record->task.tid) : 0;
}

static void close_descriptors(struct ids *descriptors)
{
	if (!descriptors)
		return;
	vec_for_each(fd, descriptors)
		kernel_close(*fd);
	vec_free(descriptors);
	free(descriptors);
}

static int open_on_cpu(struct follower *follower, struct sampler *sampler,
		       const struct sampler_cpu *cpu, pid_t tid, struct ids *descriptors,
		       struct recording *recording)
{
	struct event_place place = { tid, cpu->number, -1 };

	for (size_t i = 0; i < sampler->events.len; i++) {
		struct event event = sampler->events.at[i].used;
		bool leads = event.leader == i;

		if (!attr_reads_counts(&event.attr) || !event_covers_cpu(&event, cpu->number))
			continue;
		if (vec_reserve(descriptors, descriptors->len + 1) < 0)
			return -ENOMEM;
		event.attr.enable_on_exec = 0;
		place.group_fd = leads ? -1 : place.group_fd;

		int fd = event_open(&event, &place);

		if (fd < 0)
			return fd == -ESRCH ?
				       fd :
				       event_explain(&event, &place, fd, &follower->why_missed);
		descriptors->at[descriptors->len++] = fd;
		place.group_fd = leads ? fd : place.group_fd;

		int status = sampler_connect(cpu, (struct sampler_descriptor){ fd, (uint32_t)i },
					     recording, &follower->why_missed);

		if (status < 0)
			return status;
	}
	return 0;
}

static int open_thread(struct follower *follower, struct sampler *sampler, pid_t tid,
		       struct recording *recording)
{
	struct map_entry *entry = map_put(&follower->threads, (uint64_t)tid);
	int status = 0;

	if (!entry)
		return -ENOMEM;
	close_descriptors(entry->pointer);

	struct ids *descriptors = entry->pointer = calloc(1, sizeof(*descriptors));

	if (!descriptors)
		return -ENOMEM;
	vec_for_each(cpu, &sampler->cpus)
		if (status == 0)
			status = open_on_cpu(follower, sampler, cpu, tid, descriptors, recording);
	if (status < 0) {
		close_descriptors(take_pointer(entry->pointer));
		follower->missed_threads += status != -ESRCH;
		return status == -ENOMEM ? status : 0;
	}
	/* Only now: a member that joins a running group misses its first events. */
	vec_for_each(fd, descriptors)
		kernel_ioctl(*fd, PERF_EVENT_IOC_ENABLE, 0);
	return 0;
}

int follower_catch_up(struct follower *follower, struct sampler *sampler,
		      struct recording *recording)
{
	int status = 0;

	ids_sort(&follower->deaths);
	vec_for_each(tid, &follower->deaths) {
		close_descriptors(map_pointer(&follower->threads, (uint64_t)*tid));
		map_remove(&follower->threads, (uint64_t)*tid);
	}
	vec_for_each(tid, &follower->births)
		if (status == 0 && !ids_contain(&follower->deaths, *tid))
			status = open_thread(follower, sampler, *tid, recording);
	follower->births.len = follower->deaths.len = 0;
	return status;
}

void follower_describe(const struct follower *follower, struct result *result)
{
	if (follower->missed_threads)
		result_note(result,
			    result_printf(result, "%s threads were not sampled.",
					  figure_count((double)follower->missed_threads).text),
			    follower->why_missed.message, follower->why_missed.remedy);
}

void follower_stop(struct follower *follower)
{
	map_for_each(entry, &follower->threads)
		close_descriptors(entry->pointer);
	map_free(&follower->threads);
	vec_free(&follower->births);
	vec_free(&follower->deaths);
}
