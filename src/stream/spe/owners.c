#include "stream/spe/owners.h"

struct turn {
	uint64_t since;
	struct record_task task;
};

struct turns {
	struct VEC_OF(struct turn) all;
	size_t current;
};

static int learn_process(struct owners *owners, struct record_task task)
{
	if (task.pid < 0 || task.tid < 0)
		return 0;

	struct map_entry *entry = map_put(&owners->processes, (uint32_t)task.tid);

	if (!entry)
		return -ENOMEM;
	entry->number = (uint32_t)task.pid;
	return 0;
}

static int add_turn(struct owners *owners, uint64_t cpu, struct turn turn)
{
	struct map_entry *entry = map_put(&owners->turns, cpu);

	if (!entry || (!entry->pointer && !(entry->pointer = calloc(1, sizeof(struct turns)))))
		return -ENOMEM;

	struct turns *turns = entry->pointer;

	if (turns->current > turns->all.len / 2) {
		turns->all.len -= turns->current;
		memmove(turns->all.at, turns->all.at + turns->current,
			turns->all.len * sizeof(turn));
		turns->current = 0;
	}
	return vec_push(&turns->all, turn) ?: learn_process(owners, turn.task);
}

int owners_take(struct owners *owners, const struct record *record)
{
	bool out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	bool switches =
		record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE;
	struct turn turn = { record->time, record->task };

	/* These two name the thread that comes next. */
	if (record->type == PERF_RECORD_ITRACE_START ||
	    (record->type == PERF_RECORD_SWITCH_CPU_WIDE && out)) {
		struct cursor c = cursor_over(record->encoded.bytes, record->encoded.size, 0);

		cursor_take(&c, sizeof(struct perf_event_header));
		turn.task.pid = (int32_t)cursor_u32(&c);
		turn.task.tid = (int32_t)cursor_u32(&c);
	} else if (!switches || out) {
		return learn_process(owners, record->task);
	}
	return record->fields & PERF_SAMPLE_CPU ? add_turn(owners, record->cpu, turn) :
						  learn_process(owners, turn.task);
}

bool owners_on_cpu(struct owners *owners, uint64_t cpu, uint64_t time, struct record_task *task)
{
	struct turns *turns = map_pointer(&owners->turns, cpu);

	if (!turns || !turns->all.len)
		return false;
	while (turns->current + 1 < turns->all.len &&
	       turns->all.at[turns->current + 1].since <= time)
		turns->current++;
	*task = turns->all.at[turns->current].task;
	return turns->all.at[turns->current].since <= time;
}

bool owners_of_thread(const struct owners *owners, int32_t tid, struct record_task *task)
{
	const struct map_entry *entry = map_find(&owners->processes, (uint32_t)tid);

	if (entry)
		*task = (struct record_task){ (int32_t)entry->number, tid };
	return entry;
}

void owners_free(struct owners *owners)
{
	map_for_each(entry, &owners->turns) {
		struct turns *turns = entry->pointer;

		if (turns)
			vec_free(&turns->all);
		free(turns);
	}
	map_free(&owners->turns);
	map_free(&owners->processes);
}
