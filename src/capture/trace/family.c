#include "capture/trace/family.h"

#include <unistd.h>

#include "base/clock.h"
#include "host/files.h"

#define IDLE_GAP_NS (8 * NS_PER_MS)
#define IDLE_GAP_PER_MEMBER_NS (200 * NS_PER_US)

/* Past so many, a new thread is taken to sleep until it is seen to run. */
#define CROWD 128

uint64_t family_idle_look_ns(const struct family *family, struct task_id id, uint64_t now)
{
	uint64_t gap = max_of(IDLE_GAP_NS, family->members.len * IDLE_GAP_PER_MEMBER_NS);

	return now + gap / 2 + hash_u64(now + (uint64_t)id.tid) % gap;
}

static void add_thread(struct family *family, struct task_id id, bool alone)
{
	if (map_find(&family->by_tid, (uint64_t)id.tid))
		return;

	auto_free struct member *member = calloc(1, sizeof(*member));
	struct map_entry *process = map_put(&family->processes, (uint64_t)id.pid);
	struct map_entry *entry = map_put(&family->by_tid, (uint64_t)id.tid);

	if (!member || !process || !entry || vec_push(&family->members, member) < 0) {
		family->out_of_memory = true;
		return;
	}
	*member = (struct member){ .id = id, .alone = alone, .active_ns = clock_now_ns() };
	if (family->members.len > CROWD) {
		member->next_look_ns = family_idle_look_ns(family, id, member->active_ns);
		member->active_ns = 0;
	}
	process->number++;
	entry->pointer = take_pointer(member);
}

static void add_process(struct family *family, pid_t pid, bool alone)
{
	auto_vec struct ids tids = { 0 };

	host_list_ids(&tids, HOST_TASKS, "%d/task", pid);
	vec_for_each(tid, &tids)
		add_thread(family, (struct task_id){ pid, *tid }, alone);
}

void family_search(struct family *family, const struct member *member)
{
	const struct map_entry *process = map_find(&family->processes, (uint64_t)member->id.pid);
	struct task_id id = member->id;
	auto_vec struct ids children = { 0 };

	if (member->alone)
		return;
	/* As many as before may still be others, but then one is found gone and the count drops. */
	if (family->listed != id.pid &&
	    (!process || (uint64_t)member->stat.threads > process->number)) {
		add_process(family, id.pid, false);
		family->listed = id.pid;
	}
	host_read_ids(&children, HOST_TASKS, "%d/task/%d/children", id.pid, id.tid);
	vec_for_each(child, &children)
		if (*child != family->tacho && !map_find(&family->processes, (uint64_t)*child))
			add_process(family, *child, false);
}

void family_start(struct family *family, const struct target *target, bool with_offspring)
{
	const struct target_spec *spec = target_spec(target);

	family->tacho = getpid();
	if (target_kind(target) == TARGET_COMMAND)
		add_process(family, target_command_pid(target), !with_offspring);
	vec_for_each(pid, &spec->pids)
		add_process(family, *pid, !with_offspring);
	vec_for_each(tid, &spec->tids)
		add_thread(family, (struct task_id){ task_process_of(*tid), *tid }, true);
	for (size_t i = 0; i < family->members.len; i++) {
		struct member *member = family->members.at[i];

		task_read_schedule(member->id, &member->schedule);
		member->sampled_run_ns = member->schedule.run_ns;
		family_search(family, member);
	}
}

void family_remove(struct family *family, size_t index)
{
	auto_free struct member *member = family->members.at[index];
	struct map_entry *process = map_find(&family->processes, (uint64_t)member->id.pid);

	if (--process->number == 0)
		map_remove(&family->processes, (uint64_t)member->id.pid);
	map_remove(&family->by_tid, (uint64_t)member->id.tid);
	family->members.at[index] = family->members.at[--family->members.len];
}

void family_free(struct family *family)
{
	vec_for_each(member, &family->members)
		free(*member);
	vec_free(&family->members);
	map_free(&family->by_tid);
	map_free(&family->processes);
}
