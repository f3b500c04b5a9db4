/*
 * Exact counts for each thread of a launched command, however short its life. The events are
 * inherited, and the kernel reports each copy's count when its thread exits. What is left of the
 * total belongs to the first thread.
 *
 * An inherited event can have a ring only if it is bound to a CPU, so there is one for each CPU.
 * They share no rings: the kernel keeps threads that exit at once apart by the event's own lock.
 */
#include "base/error.h"
#include "capture/capture.h"
#include "capture/counting/state.h"
#include "host/machine.h"
#include "stream/ring.h"

#define RING_SIZE ((size_t)32 << 10) /* 800 exits */

struct channel {
	size_t event;
	struct ring ring;
};

struct exits {
	struct VEC_OF(struct site *) cpus; /* the sites that hold the events */
	struct VEC_OF(struct channel) channels;
	struct recording recording; /* for decoding: the records have no trailer */
	struct capture *tracker;    /* for births, names and ends */
	struct group anchor;
	struct site *first;
	struct map sites; /* of the other threads, by tid */
	size_t event;	  /* of the ring that is being drained */
	long others_alive;
	bool lost;
	bool has_grandchildren;
};

static int open_channel(struct exits *exits, size_t event, int fd, struct tacho_error *err)
{
	struct channel *channel = vec_extend(&exits->channels, 1);

	if (!channel)
		return error_no_memory(err);
	channel->event = event;

	int status = ring_map(&channel->ring, fd, max_of(RING_SIZE, (size_t)getpagesize()));

	if (status == 0)
		return 0;
	status = error_system(err, -status, "cannot map a buffer for the threads' counts");
	if (status == -EPERM)
		error_remedy(err,
			     "raise the limit on locked memory (ulimit -l), or count fewer events");
	return status;
}

/* Out of descriptors, it goes on, to learn how many are needed. */
static int open_on_cpu(struct counting *counting, int cpu, struct tacho_error *err)
{
	struct exits *exits = counting->exits;
	struct target_site at = exits->first->at;

	at.cpu = cpu;

	int status = site_open_thread(counting, &at);

	counting->out_of_descriptors |= status == -EMFILE;
	if (status < 0)
		return status == -ENOMEM ? error_no_memory(err) : 0;

	struct site *site = counting->sites.at[counting->sites.len - 1];

	site->closing_reported = true;
	if (vec_push(&exits->cpus, site) < 0)
		return error_no_memory(err);
	vec_for_each(each, &site->groups)
		for (size_t i = 0; status == 0 && i < each->events.len; i++)
			status =
				open_channel(exits, each->events.at[i], each->group.fds.at[i], err);
	return status;
}

/*
 * When related threads take turns on a CPU, the kernel swaps their events and then swaps the counts
 * back, pairing events by their order, which may differ. An event that is not inherited stops that
 * for the first thread and its children, and since Linux 6.12 one that samples counts does for all.
 */
static void forbid_swapping(struct exits *exits)
{
	struct event dummy = event_of_type(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

	exits->anchor = (struct group){ .tid = exits->first->at.tid, .cpu = -1, .inherit = true };
	dummy.attr.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID;
	if (group_add(&exits->anchor, &dummy, NULL) == 0)
		return;
	exits->anchor.inherit = false;
	group_add(&exits->anchor, &dummy, NULL);
}

int exits_open(struct counting *counting, struct tacho_error *err)
{
	static const struct capture_request tracking = { .events = "dummy:u", .period = 1 };
	pid_t pid = target_command_pid(counting->target);
	struct exits *exits = counting->exits = calloc(1, sizeof(*exits));
	auto_vec struct ids cpus = { 0 };

	if (!exits ||
	    recording_add_event(&exits->recording, &(struct perf_event_attr){ 0 }, "") < 0)
		return error_no_memory(err);
	exits->first = site_add(counting, &(struct target_site){ pid, pid, .cpu = -1 });
	vec_for_each(counted, &counting->events)
		counted->event.attr.inherit_stat = 1;

	int status = exits->first ? machine_online_cpus(&cpus, err) : error_no_memory(err);

	vec_for_each(cpu, &cpus)
		status = status ?: open_on_cpu(counting, *cpu, err);
	if (status < 0 || !exits->channels.len || counting->out_of_descriptors)
		return status;
	forbid_swapping(exits);
	return capture_open(counting->target, &tracking, 1, &exits->tracker, err);
}

/* A thread's events on each CPU are all enabled, and each runs while the thread is there. */
static void join_cpu(struct slot *slot, const struct slot *part)
{
	slot->wanted |= part->wanted;
	slot->opened |= part->opened;
	slot->evicted |= part->evicted;
	slot->now = reading_add_core_type(slot->now, part->now);
}

/* NULL when out of memory. */
static struct site *site_of(struct counting *counting, pid_t pid, pid_t tid)
{
	struct exits *exits = counting->exits;

	if (tid == exits->first->at.tid)
		return exits->first;

	struct map_entry *entry = map_put(&exits->sites, (uint64_t)tid);

	if (entry && !entry->pointer)
		entry->pointer = site_add(counting, &(struct target_site){ pid, tid, .cpu = -1 });
	exits->lost |= !entry || !entry->pointer;
	return entry ? entry->pointer : NULL;
}

static int take_count(void *context, const struct record *record, struct tacho_error *err)
{
	struct counting *counting = context;
	struct cursor c = cursor_over(record->encoded.bytes, record->encoded.size, 0);
	uint32_t type = cursor_u32(&c);
	struct reading reading;

	counting->exits->lost |= record->kind == RECORD_LOST;
	cursor_take(&c, sizeof(struct perf_event_header) - sizeof(type));

	pid_t pid = (pid_t)cursor_u32(&c), tid = (pid_t)cursor_u32(&c);

	reading.raw = cursor_u64(&c);
	reading.enabled_ns = cursor_u64(&c);
	reading.running_ns = cursor_u64(&c);

	struct site *site =
		type == PERF_RECORD_READ && !c.failure ? site_of(counting, pid, tid) : NULL;

	if (site && site != counting->exits->first)
		join_cpu(&site->slots[counting->exits->event],
			 &(struct slot){ true, true, .now = reading });
	return 0;
}

static int take_task(void *context, const struct record *record, struct tacho_error *err)
{
	struct counting *counting = context;
	struct exits *exits = counting->exits;

	exits->lost |= record->kind == RECORD_LOST;
	if (record->kind == RECORD_EXIT && record->task.tid != exits->first->at.tid)
		exits->others_alive--;
	if (record->kind != RECORD_FORK && record->kind != RECORD_NAME)
		return 0;

	struct site *site = site_of(counting, record->task.pid, record->task.tid);
	const struct site *parent =
		record->kind == RECORD_FORK ?
			site_of(counting, record->parent.pid, record->parent.tid) :
			NULL;

	exits->has_grandchildren |= parent && parent != exits->first;
	exits->others_alive += record->kind == RECORD_FORK;
	if (site && site != parent && (parent || record->kind == RECORD_NAME))
		text_copy(site->comm, sizeof(site->comm), parent ? parent->comm : record->name);
	return 0;
}

void exits_drain(struct counting *counting)
{
	struct exits *exits = counting->exits;
	struct record_sink counts = { take_count, counting }, tasks = { take_task, counting };

	if (exits->tracker)
		exits->lost |= capture_drain(exits->tracker, &tasks, NULL) < 0;
	vec_for_each(channel, &exits->channels) {
		exits->event = channel->event;
		exits->lost |= ring_drain(&channel->ring, &exits->recording, &counts, NULL) < 0;
	}
}

/* Takes a thread's counts out of the first's. It lacks the events that the first was refused. */
static void take_apart(const struct counting *counting, struct site *first, struct site *site)
{
	bool reported = false;

	for (size_t i = 0; i < counting->events.len; i++)
		reported |= site->slots[i].opened;
	for (size_t i = 0; reported && i < counting->events.len; i++) {
		struct reading *rest = &first->slots[i].now;
		struct reading part = site->slots[i].now;

		/* Each of the two is the longest of several times, which differ a little. */
		part.enabled_ns = min_of(part.enabled_ns, rest->enabled_ns);
		*rest = reading_since(*rest, part);
		site->slots[i].wanted = first->slots[i].wanted;
	}
	site->closed = true;
	site->closing_reported = !reported;
	counting->exits->lost |= !reported;
}

void exits_finish(struct counting *counting)
{
	struct exits *exits = counting->exits;
	struct site *first = exits->first;

	if (first->closed)
		return;
	/* The reports first: the total then holds all that is taken out of it. */
	exits_drain(counting);
	if (exits->tracker)
		capture_stop(exits->tracker, &(struct record_sink){ take_task, counting }, NULL);
	vec_for_each(site, &exits->cpus) {
		site_read(counting, *site);
		site_close(*site);
		for (size_t i = 0; i < counting->events.len; i++)
			join_cpu(&first->slots[i], &(*site)->slots[i]);
	}
	/* Taking turns on the counters changes the order by which the kernel pairs events. */
	for (size_t i = 0; !exits->anchor.inherit && i < counting->events.len; i++)
		counting->threads_may_mix |=
			exits->has_grandchildren &&
			reading_quality(first->slots[i].now) != QUALITY_MEASURED;
	threads_name(first);
	first->closed = true;
	map_for_each(entry, &exits->sites)
		if (entry->pointer)
			take_apart(counting, first, entry->pointer);
	if (exits->lost || exits->others_alive > 0) {
		first->scope.tid = 0;
		text_copy(first->comm, sizeof(first->comm), "(the rest)");
	}
}

void exits_free(struct exits *exits)
{
	vec_for_each(channel, &exits->channels)
		ring_unmap(&channel->ring);
	vec_free(&exits->cpus);
	group_close(&exits->anchor);
	vec_free(&exits->channels);
	if (exits->tracker)
		capture_free(exits->tracker);
	recording_free(&exits->recording);
	map_free(&exits->sites);
	free(exits);
}
