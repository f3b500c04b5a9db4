#include "target/descendants.h"

#include <errno.h>
#include <linux/capability.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/map.h"
#include "host/access.h"
#include "host/files.h"
#include "host/task.h"

static int add_children(pid_t pid, struct map *known, struct ids *found)
{
	auto_vec struct ids tids = { 0 };
	auto_vec struct ids children = { 0 };

	host_list_ids(&tids, HOST_TASKS, "%d/task", pid);
	vec_for_each(tid, &tids)
		host_read_ids(&children, HOST_TASKS, "%d/task/%d/children", pid, *tid);
	vec_for_each(child, &children) {
		if (*child == getpid() || map_find(known, (uint64_t)*child))
			continue;
		if (!map_put(known, (uint64_t)*child) || vec_push(found, *child) < 0)
			return -ENOMEM;
	}
	return 0;
}

int descendants_list(const struct ids *pids, struct ids *found)
{
	auto_call(map_free) struct map known = { 0 };

	vec_for_each(pid, pids)
		if (!map_put(&known, (uint64_t)*pid))
			return -ENOMEM;
	vec_for_each(pid, pids)
		if (add_children(*pid, &known, found) < 0)
			return -ENOMEM;
	for (size_t i = 0; i < found->len; i++)
		if (add_children(found->at[i], &known, found) < 0)
			return -ENOMEM;
	return 0;
}

/*
 * One refusal would cost the samples of all. Events take the same right as this link, which another
 * user's process withholds, and so does one that forbids tracing, such as ssh-agent.
 */
static bool may_measure(pid_t pid)
{
	char program[8];

	return !task_has_ended((struct task_id){ pid }) &&
	       (host_read_link(program, sizeof(program), HOST_TASKS, "%d/exe", pid) != -EACCES ||
		access_capable(CAP_PERFMON));
}

int descendants_join(const struct ids *pids, struct ids *family)
{
	auto_vec struct ids found = { 0 };

	if (descendants_list(pids, &found) < 0)
		return -ENOMEM;
	vec_for_each(pid, pids)
		if (vec_push(family, *pid) < 0)
			return -ENOMEM;
	vec_for_each(pid, &found)
		if (may_measure(*pid) && vec_push(family, *pid) < 0)
			return -ENOMEM;
	ids_sort(family);
	return 0;
}
