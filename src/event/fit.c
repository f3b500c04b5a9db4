#include "event/fit.h"

#include "base/macros.h"

#define OFFCORE_REGISTERS 2
#define FIRST_FIXED 32

bool event_set_has(const struct event_set *set, const struct table_event *event)
{
	for (size_t i = 0; i < set->len; i++)
		if (set->at[i] == event)
			return true;
	return false;
}

bool event_set_add(struct event_set *set, const struct table_event *event)
{
	if (event_set_has(set, event))
		return true;
	if (set->len == EVENT_SET_LIMIT)
		return false;
	set->at[set->len++] = event;
	return true;
}

/* Events that want the same value share a register. */
static bool registers_suffice(const struct event_set *set)
{
	unsigned int values[EXTRA_FRONTEND + 1] = { 0 };

	for (size_t i = 0; i < set->len; i++) {
		const struct table_event *event = set->at[i];
		bool is_new = event->extra != EXTRA_NONE;

		for (size_t j = 0; is_new && j < i; j++)
			is_new = set->at[j]->extra != event->extra ||
				 set->at[j]->config1 != event->config1;
		values[event->extra] += is_new;
	}
	return values[EXTRA_OFFCORE] <= OFFCORE_REGISTERS && values[EXTRA_LOAD_LATENCY] <= 1 &&
	       values[EXTRA_FRONTEND] <= 1;
}

/* The counters that an event may take. */
struct choices {
	uint64_t counters;
	int count;
};

static struct choices choices_of(uint64_t allowed, int fixed, const struct counters *counters)
{
	allowed &= (UINT64_C(1) << min_of(counters->general, (unsigned int)FIRST_FIXED)) - 1;
	if (fixed != NO_FIXED_COUNTER)
		allowed |= UINT64_C(1) << (FIRST_FIXED + fixed);
	return (struct choices){ allowed, __builtin_popcountll(allowed) };
}

/* It is Arm's only fixed counter, and the second of Intel's. */
static int cycles_counter(const struct counters *counters)
{
	return counters->fixed ? counters->fixed > 1 : NO_FIXED_COUNTER;
}

/*
 * The kernel does not search: events with fewer choices go first, and each takes its fixed counter
 * or else the lowest free one. A cleverer assignment would make groups that it never runs.
 */
static int assign(struct choices *choices, size_t count)
{
	uint64_t used = 0;

	while (count) {
		size_t next = 0;

		for (size_t i = 1; i < count; i++)
			if (choices[i].count < choices[next].count)
				next = i;

		uint64_t open = choices[next].counters & ~used;

		if (!open)
			return DOES_NOT_FIT;
		if (open >> FIRST_FIXED)
			open = open >> FIRST_FIXED << FIRST_FIXED;
		used |= open & -open;
		choices[next] = choices[--count];
	}
	return __builtin_popcount((uint32_t)used);
}

int event_set_cost(const struct event_set *set, const struct counters *counters)
{
	struct choices choices[EVENT_SET_LIMIT + 1];
	unsigned int limit = counters->general;
	size_t count = 0;
	bool alone = false;
	int held = 0;

	if (counters->watchdog) {
		choices[count++] = choices_of(UINT64_MAX, cycles_counter(counters), counters);
		held = !counters->fixed;
	}
	for (size_t i = 0; i < set->len; i++) {
		const struct table_event *event = set->at[i];

		if (event->role != ROLE_SLOTS_SHARE)
			choices[count++] =
				choices_of(event->counters, event->fixed_counter, counters);
		if (event->halves_counters)
			limit = counters->general / 2;
		alone |= event->alone;
	}

	int used = assign(choices, count);

	if (used < 0 || used > (int)limit || (alone && used - held > 1) || !registers_suffice(set))
		return DOES_NOT_FIT;
	return used - held;
}
