#include "analysis/memory/sharing/lines.h"

/* A line counts as contended for this many samples after an overlap. */
#define AFTERMATH_SAMPLES 8

struct thread_history {
	uint64_t time;			/* of its last access, */
	const struct access_site *site; /* the instruction that made it, */
	uint32_t line;			/* and where it went */
	uint32_t accesses;
};

/*
 * After fork() one address is two lines, and shared memory may have two addresses. Where no map
 * says which it is, a physical address does.
 */
static uint64_t line_key(const struct lines_seen *seen, const struct access *access,
			 const struct area *area)
{
	uint64_t start = ~(uint64_t)(seen->size - 1);

	if (!area->name && (access->fields & HAS_PHYSICAL))
		return hash_combine(UINT64_MAX, access->physical & start);
	return hash_combine(area->space, (access->address - area->origin) & start);
}

static bool is_same(const struct touch *a, const struct touch *b)
{
	return a->sighting.site == b->sighting.site && a->sighting.address == b->sighting.address &&
	       a->thread == b->thread && a->op == b->op && a->node == b->node;
}

/* Most lines have one touch, which stays first in its list and so needs no entry in the map. */
static uint32_t find_touch(struct lines_seen *seen, struct line *line, struct touch *wanted)
{
	struct map_entry *entry = NULL;

	if (line->touches) {
		if (is_same(touch_numbered(seen, line->touches), wanted))
			return line->touches;

		uint64_t key =
			hash_combine((uintptr_t)wanted->sighting.site, (uintptr_t)wanted->thread);

		key = hash_combine(key + wanted->op + ((uint64_t)wanted->node << 8),
				   wanted->sighting.address);
		entry = map_put(&seen->touch_numbers, key ^ (uint64_t)(line - seen->lines.at));
		if (!entry || entry->number)
			return entry ? (uint32_t)entry->number : 0;
	}
	if (seen->touches.len == UINT32_MAX || vec_push(&seen->touches, *wanted) < 0)
		return 0;

	uint32_t number = (uint32_t)seen->touches.len;
	struct touch *first = touch_numbered(seen, line->touches);

	if (!entry)
		return line->touches = number;
	touch_numbered(seen, number)->next = first->next;
	return entry->number = first->next = number;
}

static struct thread_history *history_of(struct lines_seen *seen, const struct thread *thread)
{
	struct map_entry *entry = map_put(&seen->threads, (uint32_t)thread->tid);

	if (entry && !entry->pointer)
		entry->pointer = arena_alloc(&seen->arena, sizeof(struct thread_history));
	return entry ? entry->pointer : NULL;
}

/* The touch of another thread that @access overlaps with, or NULL. */
static struct touch *find_rival(const struct lines_seen *seen, const struct line_visit *visit,
				const struct access *access)
{
	struct touch *rival = touch_numbered(seen, visit->touch);

	if (!rival || visit->time <= access->since || visit->time > access->time ||
	    rival->thread->tid == access->thread->tid)
		return NULL;
	if ((access->fields & HAS_CPU) && visit->cpu == access->cpu)
		return NULL;
	/* A line that is fought over does not stay in the first cache. */
	return (access->fields & HAS_CACHES) && !(access->outcome & MISSED_L1) ? NULL : rival;
}

static int look_for_overlap(struct lines_seen *seen, uint32_t line, struct touch *touch,
			    const struct access *access)
{
	struct line_history *history = &seen->lines.at[line - 1].history;
	struct thread_history *thread = history_of(seen, access->thread);
	bool writes = memory_op_writes(access->op);
	const struct line_visit *visit = writes ? &history->last : &history->last_write;
	struct touch *rival = find_rival(seen, visit, access);

	if (!thread)
		return -ENOMEM;
	thread->accesses++;
	if (rival) {
		bool in_a_row = thread->time == access->since;

		history->overlaps++;
		history->returns += in_a_row && thread->line == line;
		history->repeats += in_a_row && thread->site == touch->sighting.site;
		history->expected_returns += (float)(touch->samples - 1) / (float)thread->accesses;
		rival->contended += visit->time >= history->contended_until;
		history->contended_until =
			access->time + AFTERMATH_SAMPLES * (access->time - access->since);
	}
	touch->contended += access->time < history->contended_until;
	thread->time = access->time;
	thread->site = touch->sighting.site;
	thread->line = line;
	history->last = (struct line_visit){ access->time, (uint32_t)(touch - seen->touches.at) + 1,
					     access->cpu };
	if (writes)
		history->last_write = history->last;
	return 0;
}

/* Most accesses are such. They are kept only once their line is known to be contended. */
static bool is_innocent(const struct access *access)
{
	return access->op == MEMORY_LOAD && (access->fields & HAS_SNOOP) &&
	       !(access->outcome & FROM_PEER);
}

int lines_seen_take(struct lines_seen *seen, const struct access *access)
{
	struct touch wanted = { .thread = access->thread,
				.ip = access->ip,
				.node = (int16_t)study_cpu_node(seen->study, access),
				.op = access->op };

	seen->latency += access->latency;
	if (!(access->fields & HAS_ADDRESS))
		return 0;
	if (study_sight(seen->study, access, &wanted.sighting) < 0)
		return -ENOMEM;

	uint64_t key = line_key(seen, access, wanted.sighting.area);

	if (is_innocent(access) && !map_find(&seen->transferred, key))
		return 0;

	struct map_entry *entry = map_put(&seen->line_numbers, key);

	if (!entry || (!entry->number && !vec_extend(&seen->lines, 1)))
		return -ENOMEM;
	entry->number = entry->number ?: seen->lines.len;

	struct line *line = &seen->lines.at[entry->number - 1];
	struct touch *touch = touch_numbered(seen, find_touch(seen, line, &wanted));

	if (!touch)
		return -ENOMEM;
	touch->samples++;
	if (access->outcome & FROM_PEER) {
		if (!map_put(&seen->transferred, key))
			return -ENOMEM;
		seen->transfers++;
		line->history.transfers++;
		line->history.latency += access->latency;
		line->history.modified |= access->outcome & FROM_MODIFIED;
	}
	if (contention_by_transfers(seen))
		return 0;
	return look_for_overlap(seen, (uint32_t)entry->number, touch, access);
}

void lines_seen_free(struct lines_seen *seen)
{
	vec_free(&seen->lines);
	vec_free(&seen->touches);
	map_free(&seen->line_numbers);
	map_free(&seen->touch_numbers);
	map_free(&seen->transferred);
	map_free(&seen->threads);
	arena_free(&seen->arena);
}
