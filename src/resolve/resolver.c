#include "resolve/resolver.h"

#include "base/error.h"

static struct maps *maps_of(struct resolver *resolver, int32_t pid)
{
	struct map_entry *entry = map_put(&resolver->processes, (uint32_t)pid);

	if (entry && !entry->pointer)
		entry->pointer = arena_alloc(&resolver->arena, sizeof(struct maps));
	return entry ? entry->pointer : NULL;
}

/* It takes the place of any earlier thread with its id. @name may be NULL. */
static struct thread *new_thread(struct resolver *resolver, struct record_task task,
				 const char *name)
{
	struct thread *thread = arena_alloc(&resolver->arena, sizeof(*thread));
	struct map_entry *entry = map_put(&resolver->threads, (uint32_t)task.tid);
	char number[16];

	if (!thread || !entry)
		return NULL;
	if (task.tid == 0 && !name)
		name = "swapper"; /* the idle task, which no record names */
	snprintf(number, sizeof(number), ":%d", task.tid);
	*thread = (struct thread){
		.pid = task.pid,
		.tid = task.tid,
		.name = intern_string(&resolver->names, name ? name : number),
		.named = name != NULL,
		.maps = maps_of(resolver, task.pid),
	};
	if (!thread->name || !thread->maps)
		return NULL;
	entry->pointer = thread;
	return thread;
}

static struct thread *thread_of(struct resolver *resolver, struct record_task task)
{
	struct thread *thread = map_pointer(&resolver->threads, (uint32_t)task.tid);

	return thread && thread->pid == task.pid ? thread : new_thread(resolver, task, NULL);
}

static int take_name(struct resolver *resolver, const struct record *record)
{
	struct thread *thread = thread_of(resolver, record->task);
	const char *name = intern_string(&resolver->names, record->name);

	if (!thread || !name)
		return -ENOMEM;
	if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
		thread->maps->len = 0;
	if (thread->named && thread->name != name)
		return new_thread(resolver, record->task, name) ? 0 : -ENOMEM;
	thread->name = name;
	thread->named = true;
	return 0;
}

static int take_fork(struct resolver *resolver, const struct record *record)
{
	struct thread *parent = thread_of(resolver, record->parent);
	struct thread *child =
		parent ? new_thread(resolver, record->task, parent->named ? parent->name : NULL) :
			 NULL;

	if (!child)
		return -ENOMEM;
	/* perf describes a process that was there before it with a fork, and then all its maps. */
	if (child->maps == parent->maps || (record->misc & PERF_RECORD_MISC_FORK_EXEC))
		return 0;
	return maps_copy(child->maps, parent->maps);
}

static int take_map(struct resolver *resolver, const struct record *record)
{
	struct maps *maps =
		record_in_kernel(record) ? &resolver->kernel : maps_of(resolver, record->task.pid);
	struct mapping mapping;

	if (!maps || modules_map(&resolver->modules, record, &mapping) < 0)
		return -ENOMEM;
	return maps_insert(maps, &mapping);
}

static int take_sample(struct resolver *resolver, const struct record *record)
{
	struct sample sample = { record, thread_of(resolver, record->task) };
	const struct mapping *mapping = NULL;
	uint64_t ip = record->sample.ip;

	if (!sample.thread)
		return -ENOMEM;
	/* The addresses of a virtual machine's guest or a hypervisor are in neither. */
	if (record_in_kernel(record))
		mapping = maps_find(&resolver->kernel, ip);
	else if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
		mapping = maps_find(sample.thread->maps, ip);
	if (mapping && (record->fields & PERF_SAMPLE_IP)) {
		sample.module = mapping->module;
		sample.place = ip - mapping->start + mapping->place;
	}
	return resolver->sink.take(resolver->sink.context, &sample);
}

/* An exit changes nothing: a thread is still sampled on its way out. */
static int take_record(void *context, const struct record *record, struct tacho_error *err)
{
	int status = 0;

	if (record->kind == RECORD_SAMPLE)
		status = take_sample(context, record);
	else if (record->kind == RECORD_MAP)
		status = take_map(context, record);
	else if (record->kind == RECORD_NAME)
		status = take_name(context, record);
	else if (record->kind == RECORD_FORK)
		status = take_fork(context, record);
	return status < 0 ? error_no_memory(err) : 0;
}

struct record_sink resolver_sink(struct resolver *resolver)
{
	return (struct record_sink){ take_record, resolver };
}

void resolver_free(struct resolver *resolver)
{
	map_for_each(entry, &resolver->processes) {
		struct maps *maps = entry->pointer;

		if (maps)
			vec_free(maps);
	}
	map_free(&resolver->processes);
	map_free(&resolver->threads);
	vec_free(&resolver->kernel);
	modules_free(&resolver->modules);
	intern_free(&resolver->names);
	arena_free(&resolver->arena);
}
