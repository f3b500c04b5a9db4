#include "target/descendants.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/map.h"
#include "host/files.h"

static int add_children(pid_t pid, struct map *known, struct ids *pids)
{
	auto_vec struct ids tids = { 0 };
	auto_vec struct ids children = { 0 };

	host_list_ids(&tids, HOST_TASKS, "%d/task", pid);
	vec_for_each(tid, &tids)
		host_read_ids(&children, HOST_TASKS, "%d/task/%d/children", pid, *tid);
	vec_for_each(child, &children) {
		if (*child == getpid() || map_find(known, (uint64_t)*child) || kill(*child, 0) < 0)
			continue;
		if (!map_put(known, (uint64_t)*child) || vec_push(pids, *child) < 0)
			return -ENOMEM;
	}
	return 0;
}

int descendants_add(struct ids *pids)
{
	auto_call(map_free) struct map known = { 0 };

	vec_for_each(pid, pids)
		if (!map_put(&known, (uint64_t)*pid))
			return -ENOMEM;
	for (size_t i = 0; i < pids->len; i++)
		if (add_children(pids->at[i], &known, pids) < 0)
			return -ENOMEM;
	ids_sort(pids);
	return 0;
}
