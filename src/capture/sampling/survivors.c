#include "capture/sampling/survivors.h"

#include <errno.h>

#include "host/task.h"

int survivors_notice(struct survivors *survivors, const struct record *record)
{
	if ((record->kind != RECORD_FORK && record->kind != RECORD_EXIT) ||
	    record->task.pid != record->task.tid)
		return 0;

	struct map_entry *entry = map_put(&survivors->processes, (uint64_t)record->task.pid);

	if (!entry)
		return -ENOMEM;
	entry->number += record->kind == RECORD_FORK ? 1 : UINT64_MAX;
	if (!entry->number)
		map_remove(&survivors->processes, (uint64_t)record->task.pid);
	return 0;
}

void survivors_describe(const struct survivors *survivors, struct result *result)
{
	size_t count = 0;
	pid_t one = 0;

	map_for_each(entry, &survivors->processes) {
		if (entry->number != 1 || task_has_ended((struct task_id){ (pid_t)entry->key }))
			continue;
		count++;
		one = (pid_t)entry->key;
	}
	if (count)
		result_note(result,
			    result_printf(result, "%zu of its processes went on after it.", count),
			    "A run ends when its target does.",
			    result_printf(result, "Keep it in the foreground, or attach with -p %d",
					  one));
}
