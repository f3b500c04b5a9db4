#include "count/thread.h"

#include "count/guest.h"

struct thread *thread_new(const struct event_list *list, uint64_t flags)
{
	struct thread *thread = calloc(1, sizeof(*thread));

	if (!thread)
		return NULL;
	pthread_mutex_init(&thread->lock, NULL);

	int status = meter_open(&thread->meter, list, flags);
	size_t slots = thread->meter.slots.len;

	thread->snapshot = guest_allocate((3 * slots + list->requests) * sizeof(struct reading));
	if (status < 0 || !thread->snapshot) {
		thread_free(thread);
		return NULL;
	}
	thread->spare = thread->snapshot + slots;
	thread->difference = thread->spare + 2 * slots;
	return thread;
}

static void drop_regions(struct thread *thread)
{
	vec_for_each(region, &thread->regions)
		free(*region);
	vec_free(&thread->regions);
	intern_free(&thread->names);
}

void thread_free(struct thread *thread)
{
	drop_regions(thread);
	meter_close(&thread->meter);
	free(thread->snapshot);
	free(thread);
}

static int64_t add_region(struct thread *thread, const char *name)
{
	size_t head = sizeof(struct region) + thread->meter.slots.len * sizeof(struct reading);

	if (thread->regions.len == REGIONS_LIMIT) {
		thread->too_many_regions = true;
		return -E2BIG;
	}

	auto_free struct region *region =
		guest_allocate(head + thread->meter.columns.len * sizeof(struct total));

	if (!region || vec_reserve(&thread->regions, thread->regions.len + 1) < 0 ||
	    intern_bytes(&thread->names, name, strlen(name)) < 0)
		return -ENOMEM;
	region->calls.totals = (struct total *)((char *)region + head);
	thread->regions.at[thread->regions.len] = take_pointer(region);
	return (int64_t)thread->regions.len++;
}

/* Moves the start of each open region on by what was counted from @before to @after. */
static void leave_out(const struct thread *thread, const struct reading *before,
		      const struct reading *after)
{
	vec_for_each(region, &thread->regions)
		for (size_t i = 0; (*region)->depth && i < thread->meter.slots.len; i++)
			(*region)->start[i] = reading_add((*region)->start[i],
							  reading_since(after[i], before[i]));
}

/* The page faults of making room for a region are ours, not those of the regions around it. */
static int64_t add_region_unseen(struct thread *thread, const char *name)
{
	KEEP_ERRNO;
	const struct meter *meter = &thread->meter;
	struct reading *before = thread->spare, *after = before + meter->slots.len;
	bool hides = thread->regions.len && thread->regions.len < REGIONS_LIMIT &&
		     !(meter->columns.at[0].covers & TACHO_COVERS_CHILDREN) &&
		     meter_read_before(meter, before) == 0;

	pthread_mutex_lock(&thread->lock);

	int64_t number = add_region(thread, name);

	pthread_mutex_unlock(&thread->lock);
	if (hides && meter_read_after(meter, after) == 0)
		leave_out(thread, before, after);
	return number;
}

/* Not strcmp(): just after a system call, a call into another library is mispredicted. */
static inline bool same_name(const char *a, const char *b)
{
	while (*a && *a == *b)
		a++, b++;
	return *a == *b;
}

/* A name is nearly always a literal, so its address is a good guess. */
static inline int64_t find_region(struct thread *thread, const char *name)
{
	uint16_t *guess = &thread->guesses[hash_u64((uintptr_t)name) % ARRAY_SIZE(thread->guesses)];

	if (*guess < thread->regions.len && same_name(name, thread->names.items.at[*guess].bytes))
		return *guess;

	int64_t number = intern_find(&thread->names, name, strlen(name));

	number = number < 0 ? add_region_unseen(thread, name) : number;
	*guess = (uint16_t)number;
	return number;
}

int thread_begin(struct thread *thread, const char *name)
{
	int64_t number = find_region(thread, name);

	if (number < 0)
		return (int)number;

	struct region *region = thread->regions.at[number];
	uint64_t depth = region->depth;

	/* A report may look at it meanwhile, and a lock here would cost every call. */
	__atomic_store_n(&region->depth, depth + 1, __ATOMIC_RELAXED);
	if (depth)
		return 0;

	int status = meter_read_before(&thread->meter, region->start);

	region->has_start = status == 0;
	return status;
}

static int end_call(struct thread *thread, struct region *region, int read_status)
{
	if (!region->depth) {
		region->stray_ends++;
		return -EINVAL;
	}
	if (--region->depth) {
		region->calls.recursive++;
		return 0;
	}
	if (read_status < 0 || !region->has_start) {
		region->unread++;
		return read_status ?: -ENODATA;
	}
	meter_difference(&thread->meter, region->start, thread->snapshot, thread->difference);
	for (size_t i = 0; i < thread->meter.columns.len; i++)
		total_add(&region->calls.totals[i], thread->difference[i]);
	region->calls.outermost++;
	return 0;
}

int thread_end(struct thread *thread, const char *name)
{
	/* First, so that the cost of finding the name is not counted. */
	int status = meter_read_after(&thread->meter, thread->snapshot);
	int64_t number = find_region(thread, name);

	if (number < 0)
		return (int)number;
	pthread_mutex_lock(&thread->lock);
	status = end_call(thread, thread->regions.at[number], status);
	pthread_mutex_unlock(&thread->lock);
	return status;
}

void thread_take_overhead(struct thread *thread)
{
	if (thread->regions.len)
		columns_take_overhead(&thread->meter.columns, &thread->regions.at[0]->calls);
	drop_regions(thread);
}

void thread_merge(struct thread *into, const struct thread *from)
{
	struct columns *columns = &into->meter.columns;

	into->too_many_regions |= from->too_many_regions;
	for (size_t i = 0; i < columns->len; i++)
		if (from->meter.columns.at[i].error)
			column_refuse(&columns->at[i], from->meter.columns.at[i].error);
	for (size_t i = 0; i < from->regions.len; i++) {
		const struct interned *name = &from->names.items.at[i];
		const struct region *region = from->regions.at[i];
		int64_t number = intern_find(&into->names, name->bytes, name->size);

		number = number < 0 ? add_region(into, name->bytes) : number;
		if (number < 0)
			continue;

		struct region *sum = into->regions.at[number];

		calls_merge(&sum->calls, &region->calls, columns->len);
		sum->depth += region->depth;
		sum->stray_ends += region->stray_ends;
		sum->unread += region->unread;
	}
}

static void note_mistakes(const struct region *region, const char *name, struct result *result)
{
	if (__atomic_load_n(&region->depth, __ATOMIC_RELAXED))
		result_note(result, result_printf(result, "A call of '%s' is left out.", name),
			    "it had begun but not ended",
			    "call tacho_region_end() on every way out of the region");
	if (region->stray_ends)
		result_note(result, result_printf(result, "An end of '%s' was ignored.", name),
			    "no region of that name had begun on its thread",
			    "begin and end a region on one thread, with the same name");
	if (region->unread)
		result_note(
			result, result_printf(result, "Calls of '%s' are left out.", name),
			"the counters could not be read",
			"leave :D out of the events, and close no descriptor that is libtacho's");
}

void thread_report(const struct thread *thread, struct result *result)
{
	for (size_t i = 0; i < thread->regions.len; i++) {
		const struct region *region = thread->regions.at[i];
		struct calls_owner owner = { thread->names.items.at[i].bytes, getpid(),
					     thread->meter.tid };

		calls_add_rows(&region->calls, &owner, &thread->meter.columns, result);
		note_mistakes(region, owner.region, result);
	}
	columns_add_notes(&thread->meter.columns, result);
	if (thread->too_many_regions)
		result_note(result, "Some regions were not counted.",
			    result_printf(result, "a thread may have %d names", REGIONS_LIMIT),
			    "name a region after its code, not after its data");
}
