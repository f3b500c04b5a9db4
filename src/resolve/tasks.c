#include "resolve/tasks.h"

static struct space *space_of(struct tasks *tasks, int32_t pid)
{
	struct map_entry *entry = map_put(&tasks->spaces, (uint32_t)pid);

	if (entry && !entry->pointer)
		entry->pointer = arena_alloc(&tasks->arena, sizeof(struct space));
	return entry ? entry->pointer : NULL;
}

/* Call it after each change, with the number of mappings that there were before. */
static int space_changed(struct tasks *tasks, struct space *space, size_t before)
{
	space->version = ++tasks->last_version;
	tasks->mappings += space->maps.len - before;
	return tasks->mappings > MAPPINGS_LIMIT || space->maps.len > PROCESS_MAPPINGS_LIMIT ?
		       -E2BIG :
		       0;
}

static void space_clear(struct tasks *tasks, struct space *space)
{
	size_t before = space->maps.len;

	maps_free(&space->maps);
	space_changed(tasks, space, before);
}

static void thread_retire(struct thread *thread)
{
	thread_space(thread)->threads -= !thread->exited;
	thread->exited = true;
}

/* It takes the place of any earlier thread with its id. @name may be NULL. */
static struct thread *new_thread(struct tasks *tasks, struct record_task task, const char *name)
{
	struct thread *thread = arena_alloc(&tasks->arena, sizeof(*thread));
	struct map_entry *entry = map_put(&tasks->threads, (uint32_t)task.tid);
	struct space *space = space_of(tasks, task.pid);
	char number[16];

	if (!thread || !entry || !space)
		return NULL;
	if (task.tid == 0 && !name)
		name = "swapper"; /* the idle task, which no record names */
	snprintf(number, sizeof(number), ":%d", task.tid);
	*thread = (struct thread){
		.pid = task.pid,
		.tid = task.tid,
		.name = intern_string(&tasks->names, name ? name : number),
		.named = name != NULL,
		.maps = &space->maps,
	};
	if (!thread->name)
		return NULL;
	if (entry->pointer)
		thread_retire(entry->pointer);
	space->threads++;
	tasks->recent = entry->pointer = thread;
	return thread;
}

struct thread *tasks_thread(struct tasks *tasks, struct record_task task)
{
	if (!tasks->recent || tasks->recent->tid != task.tid)
		tasks->recent = map_pointer(&tasks->threads, (uint32_t)task.tid);
	return tasks->recent && tasks->recent->pid == task.pid ? tasks->recent :
								 new_thread(tasks, task, NULL);
}

static int take_name(struct tasks *tasks, const struct record *record)
{
	struct thread *thread = tasks_thread(tasks, record->task);
	const char *name = intern_string(&tasks->names, record->name);

	if (!thread || !name)
		return -ENOMEM;
	if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
		space_clear(tasks, thread_space(thread));
	/* A thread that calls exec takes over the id of its process's first, which has exited. */
	if (thread->exited || (thread->named && thread->name != name))
		return new_thread(tasks, record->task, name) ? 0 : -ENOMEM;
	thread->name = name;
	thread->named = true;
	return 0;
}

static int take_fork(struct tasks *tasks, const struct record *record)
{
	struct thread *parent = tasks_thread(tasks, record->parent);
	struct thread *child =
		parent ? new_thread(tasks, record->task, parent->named ? parent->name : NULL) :
			 NULL;

	if (!child)
		return -ENOMEM;
	/* perf describes a process that was there before it with a fork, and then all its maps. */
	if (child->maps == parent->maps || (record->misc & PERF_RECORD_MISC_FORK_EXEC))
		return 0;

	size_t before = child->maps->len;

	return maps_copy(child->maps, parent->maps) ?:
		       space_changed(tasks, thread_space(child), before);
}

/*
 * The thread stays, since it is still sampled on its way out. The maps go with a process's last
 * thread, unless the record has no time and so may have overtaken samples.
 */
static void take_exit(struct tasks *tasks, const struct record *record)
{
	struct thread *thread = map_pointer(&tasks->threads, (uint32_t)record->task.tid);

	if (!thread || !record->time)
		return;
	thread_retire(thread);

	const struct thread *first = map_pointer(&tasks->threads, (uint32_t)thread->pid);

	if (first && !thread_space(thread)->threads)
		space_clear(tasks, thread_space(thread));
}

static int take_map(struct tasks *tasks, struct modules *modules, const struct record *record)
{
	struct space *space =
		record_in_kernel(record) ? &tasks->kernel : space_of(tasks, record->task.pid);
	struct mapping mapping;

	if (!space || modules_map(modules, record, &mapping) < 0)
		return -ENOMEM;

	size_t before = space->maps.len;

	return maps_insert(&space->maps, &mapping) ?: space_changed(tasks, space, before);
}

int tasks_follow(struct tasks *tasks, struct modules *modules, const struct record *record)
{
	switch (record->kind) {
	case RECORD_MAP:
		return take_map(tasks, modules, record);
	case RECORD_NAME:
		return take_name(tasks, record);
	case RECORD_FORK:
		return take_fork(tasks, record);
	case RECORD_EXIT:
		take_exit(tasks, record);
		return 0;
	default:
		return 0;
	}
}

void tasks_free(struct tasks *tasks)
{
	map_for_each(entry, &tasks->spaces) {
		struct space *space = entry->pointer;

		if (space)
			maps_free(&space->maps);
	}
	map_free(&tasks->spaces);
	map_free(&tasks->threads);
	maps_free(&tasks->kernel.maps);
	intern_free(&tasks->names);
	arena_free(&tasks->arena);
}
