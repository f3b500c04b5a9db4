/* Threads that are counted apart while they run: each gets its own events once it is seen. */
#include "capture/counting/state.h"
#include "host/files.h"

void threads_name(struct site *site)
{
	struct task_stat stat;

	if (site->at.cpu < 0 &&
	    task_read_stat((struct task_id){ site->at.process, site->at.tid }, &stat) == 0)
		text_copy(site->comm, sizeof(site->comm), stat.name);
}

/* Maps each thread of @pid to it, and adds the processes that they started to @children. */
static void list_process(pid_t pid, struct map *threads, struct ids *children)
{
	auto_vec struct ids tids = { 0 };

	host_list_ids(&tids, HOST_TASKS, "%d/task", pid);
	vec_for_each(tid, &tids) {
		auto_vec struct ids own = { 0 };
		struct map_entry *entry = map_put(threads, (uint64_t)*tid);

		if (entry)
			entry->number = (uint64_t)pid;
		if (children)
			host_read_ids(&own, HOST_TASKS, "%d/task/%d/children", pid, *tid);
		vec_for_each(child, &own)
			vec_push(children, *child);
	}
}

static void list_threads(const struct counting *counting, struct map *threads)
{
	enum target_kind kind = target_kind(counting->target);
	auto_vec struct ids pids = { 0 };

	if (kind == TARGET_CPUS)
		host_list_ids(&pids, HOST_TASKS, ".");
	else if (kind == TARGET_COMMAND)
		vec_push(&pids, target_command_pid(counting->target));
	vec_for_each(pid, &target_spec(counting->target)->pids)
		vec_push(&pids, *pid);
	for (size_t i = 0; i < pids.len; i++)
		list_process(pids.at[i], threads, kind == TARGET_COMMAND ? &pids : NULL);
}

static void keep_or_close(struct counting *counting, struct site *site, struct map *unseen)
{
	uint64_t tid = (uint64_t)site->at.tid;

	if (map_find(unseen, tid)) {
		map_remove(unseen, tid);
		/* A thread takes its name after its birth, and loses it at its end. */
		if (target_kind(counting->target) != TARGET_CPUS)
			threads_name(site);
	} else if (task_has_ended((struct task_id){ site->at.process, site->at.tid })) {
		site_read(counting, site);
		site_close(site);
	}
}

void threads_follow(struct counting *counting)
{
	auto_call(map_free) struct map unseen = { 0 };
	size_t missed = 0;

	list_threads(counting, &unseen);
	vec_for_each(site, &counting->sites)
		if (!(*site)->closed && !(*site)->shared)
			keep_or_close(counting, *site, &unseen);
	if (counting->started && counting->options.no_inherit)
		return;
	map_for_each(entry, &unseen) {
		struct target_site at = { (pid_t)entry->number, (pid_t)entry->key, .cpu = -1 };
		int status = site_open_thread(counting, &at);

		counting->late_threads += status == 0 && counting->started;
		counting->out_of_descriptors |= status == -EMFILE;
		missed += status == -EMFILE || status == -ENOMEM;
	}
	counting->missed_threads = max_of(counting->missed_threads, missed);
}
