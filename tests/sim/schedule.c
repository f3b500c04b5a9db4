/* Putting events on counters, and taking turns when there are too few. */
#include <stdio.h>

#include "model.h"

#define MOST_COUNTERS 64

/* For each event that wants a counter, those that it may use. */
struct demand {
	uint64_t counters[MOST_COUNTERS];
	const struct sim_event *events[MOST_COUNTERS]; /* NULL for the kernel's own */
	size_t len;
	bool trial; /* the check at opening, which knows nothing of the other thread */
};

struct json_object *schedule_rule(const struct sim_pmu *pmu, const char *rules, uint64_t code)
{
	struct json_object *list = description_find(pmu->facts, rules);

	for (size_t i = 0; i < description_length(list); i++) {
		struct json_object *rule = json_object_array_get_idx(list, i);
		uint64_t masked =
			code & ((uint64_t)description_number(rule, "mask") ?: ~INTEL_ANY_THREAD);
		uint64_t first = (uint64_t)description_number(rule, "code");

		if (masked >= first &&
		    masked <= ((uint64_t)description_number(rule, "last") ?: first))
			return rule;
	}
	return NULL;
}

uint64_t schedule_constraint(const struct sim_pmu *pmu, uint64_t code, bool precise)
{
	struct json_object *rule = precise ? schedule_rule(pmu, "precise_constraints", code) : NULL;

	rule = rule ?: schedule_rule(pmu, "constraints", code);
	if (description_find(rule, "counters"))
		return description_bits(rule, "counters");
	return pmu->counters | description_bits(rule, "also");
}

/* Events that want one value in an extra register share it. */
static bool registers_suffice(const struct demand *demand, const struct sim_event *event)
{
	int64_t values = 0;
	char path[48];

	for (size_t i = 0; i < demand->len; i++) {
		const struct sim_event *a = demand->events[i];
		bool is_new = a && a->extra_register == event->extra_register;

		for (size_t j = 0; is_new && j < i; j++) {
			const struct sim_event *b = demand->events[j];

			is_new = !b || b->extra_register != a->extra_register ||
				 b->attr.config1 != a->attr.config1;
		}
		values += is_new;
	}
	snprintf(path, sizeof(path), "extra_registers/%d", event->extra_register - 1);
	return values <= description_number(event->pmu->facts, path);
}

/* As the kernel does it: the most constrained events choose first, and prefer a fixed counter. */
static bool can_be_met(const struct demand *demand)
{
	uint64_t used = 0;

	for (int choices = 1; choices <= MOST_COUNTERS; choices++) {
		for (size_t i = 0; i < demand->len; i++) {
			uint64_t open = demand->counters[i] & ~used;

			if (__builtin_popcountll(demand->counters[i]) != choices)
				continue;
			if (!open)
				return false;
			used |= open >> FIRST_FIXED_COUNTER ? counter_highest(open) : open & -open;
		}
	}
	for (size_t i = 0; i < demand->len; i++) {
		const struct sim_event *event = demand->events[i];

		if (event && event->extra_register && !registers_suffice(demand, event))
			return false;
		if (event && event->halves_counters && !demand->trial &&
		    2 * __builtin_popcountll(used & event->pmu->counters) >
			    __builtin_popcountll(event->pmu->counters))
			return false;
	}
	return true;
}

static void demand_add(struct demand *demand, uint64_t counters, const struct sim_event *event)
{
	if (!counters || demand->len == MOST_COUNTERS)
		return;
	demand->events[demand->len] = event;
	demand->counters[demand->len++] = counters;
}

/* Adds the whole of a group to @demand if it fits, and otherwise none of it. */
static bool add_group(const struct sim_machine *machine, struct demand *demand,
		      const struct sim_event *leader)
{
	struct demand wider = *demand;

	vec_for_each(event, &machine->events)
		if ((*event)->leader == leader)
			demand_add(&wider, (*event)->counters, *event);
	if (!can_be_met(&wider))
		return false;
	*demand = wider;
	return true;
}

/* The drivers' check passes over disabled events: x86's over members, Arm's over the leader too. */
static bool is_checked(const struct sim_event *event)
{
	if (has_driver(event->pmu, "arm"))
		return event->enabled;
	return event->leader == event || (event->enabled && !event->attr.enable_on_exec) ||
	       !event->attr.disabled;
}

bool schedule_group_fits(const struct sim_machine *machine, const struct sim_event *event)
{
	struct demand demand = { .trial = true };

	vec_for_each(member, &machine->events)
		if ((*member)->leader == event->leader && is_checked(*member))
			demand_add(&demand, (*member)->counters, *member);
	demand_add(&demand, event->counters, event);
	return can_be_met(&demand);
}

static const struct sim_pmu *group_pmu(const struct sim_machine *machine,
				       const struct sim_event *leader)
{
	vec_for_each(event, &machine->events)
		if ((*event)->leader == leader && (*event)->pmu)
			return (*event)->pmu;
	return NULL;
}

/* Each turn starts one group further on, and ends at the first that does not fit. */
static void rotate(const struct sim_machine *machine, const struct demand *pinned,
		   const struct sim_events *groups, double presence)
{
	for (size_t turn = 0; turn < groups->len; turn++) {
		struct demand demand = *pinned;

		for (size_t i = 0; i < groups->len; i++) {
			struct sim_event *leader = groups->at[(turn + i) % groups->len];

			if (!add_group(machine, &demand, leader))
				break;
			leader->share += presence / (double)groups->len;
		}
	}
}

static bool competes(const struct sim_event *a, const struct sim_event *b)
{
	return a->pid == b->pid && (a->cpu == b->cpu || a->cpu < 0 || b->cpu < 0);
}

void schedule_start(const struct sim_machine *machine, const struct sim_event *started)
{
	const struct sim_pmu *pmu = group_pmu(machine, started->leader);
	auto_vec struct sim_events flexible = { 0 };
	struct demand pinned = { 0 };
	double presence = 1;

	if (!pmu)
		return;

	uint64_t cycles = driver_generic_code(pmu, PERF_COUNT_HW_CPU_CYCLES);

	if (pmu->some_cores && started->cpu < 0)
		presence = json_object_get_double(description_find(pmu->facts, "time_share"));
	if (description_number(machine->facts, "sysctl/nmi_watchdog") && cycles)
		demand_add(&pinned, schedule_constraint(pmu, cycles, false), NULL);
	for (size_t i = 0; i < (size_t)description_number(pmu->facts, "taken"); i++)
		demand_add(&pinned, pmu->counters, NULL);
	vec_for_each(each, &machine->events) {
		struct sim_event *event = *each;

		if (event->leader != event || !event->enabled || !competes(event, started) ||
		    group_pmu(machine, event) != pmu)
			continue;
		event->share =
			event->attr.pinned && add_group(machine, &pinned, event) ? presence : 0;
		if (!event->attr.pinned && vec_push(&flexible, event) < 0)
			sim_fail("out of memory");
	}
	rotate(machine, &pinned, &flexible, presence);
}
