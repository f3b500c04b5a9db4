/* Plans for random metrics, held against the simulated drivers. */
#include "event/fit.h"
#include "event/plan.h"
#include "sim/events.h"

#define METRICS 24
#define MOST_EVENTS 7

static const struct machine {
	const char *name, *patch;
	const char *events[16];
} machines[] = {
#define INTEL_EVENTS "cycles", "instructions", "ref-cycles", "r1d1", "r2d1", "r81d0", "r19c", "r10e"
#define OFFCORE(code) RESPONSE(code, 1), RESPONSE(code, 2), RESPONSE(code, 4)
#define RESPONSE(code, value) ("cpu/event=" code ",umask=1,offcore_rsp=" #value "/")
	{ "ivy-bridge", NULL, { INTEL_EVENTS, OFFCORE("0xb7"), "rc4", "rc5" } },
	{ "skylake-sp", NULL, { INTEL_EVENTS, OFFCORE("0xb7"), "r20003c", "rc5" } },
	{ "skylake-sp", PART("no-smt"), { INTEL_EVENTS, OFFCORE("0xb7"), "r4d1", "r8d1", "rc5" } },
	{ "sapphire-rapids",
	  NULL,
	  { INTEL_EVENTS, OFFCORE("0x2a"), "slots", "topdown-retiring", "topdown-be-bound",
	    "r148" } },
	{ "zen4", NULL, { "cycles", "rc0", "rc1", "rc2", "rc3", "r96", "r7aa", "r2d6", "ra2d6" } },
	{ "neoverse-v2", NULL, { "cycles", "r8", "r10", "r3a", "r3b", "r3d", "r3e", "r3f", "r4" } },
};

static bool group_has(const struct table_events *group, const struct table_event *event)
{
	vec_for_each(member, group)
		if (*member == event)
			return true;
	return false;
}

static void choose_events(struct tables *tables, const struct machine *machine,
			  struct metric *metric, uint64_t *seed)
{
	size_t known = 1;

	while (machine->events[known])
		known++;
	for (uint64_t left = 1 + random_below(seed, MOST_EVENTS); left; left--) {
		const struct table_event *event = NULL;

		assert_int_equal(tables_find_event(tables,
						   machine->events[random_below(seed, known)], NULL,
						   &event, NULL),
				 0);
		if (!group_has(&metric->events, event))
			assert_int_equal(vec_push(&metric->events, event), 0);
	}
}

/* Whether the simulated kernel accepts the events as a group, and gives it the counters. */
static bool runs(const struct table_events *events)
{
	uint64_t reading[3] = { 0 };
	int leader = -1, fd = 0;

	vec_for_each(event, events) {
		if (fd >= 0)
			fd = open_in(ATTR(RAW((*event)->config), .config1 = (*event)->config1,
					  .read_format = TIMES),
				     leader);
		leader = leader < 0 ? fd : leader;
	}
	if (fd >= 0)
		kernel_read(leader, reading, sizeof(reading));
	close_all(NULL);
	return reading[2] > 0 && reading[2] > reading[1] / 2;
}

static void check_metric(const struct plan *plan, const struct metric *metric)
{
	size_t most_together = 0;

	vec_for_each(event, &metric->events) {
		bool planned = false;

		vec_for_each(group, plan)
			planned |= group_has(&group->events, *event);
		assert_true(planned);
	}
	vec_for_each(group, plan) {
		size_t together = 0;

		vec_for_each(event, &metric->events)
			together += group_has(&group->events, *event);
		most_together = max_of(most_together, together);
	}
	if (most_together < metric->events.len)
		assert_false(runs(&metric->events));
}

static void check_machine(const struct machine *machine, uint64_t seed)
{
	struct metric metrics[METRICS] = { 0 };
	auto_vec struct metric_list list = { 0 };
	auto_tables struct tables *tables = NULL;
	auto_plan struct plan plan = { 0 };

	assert_int_equal(tables_open(&(struct tables_options){ 0 }, &tables, NULL), 0);
	for (size_t i = 0; i < METRICS; i++) {
		choose_events(tables, machine, &metrics[i], &seed);
		assert_int_equal(vec_push(&list, &metrics[i]), 0);
	}
	assert_int_equal(
		plan_metrics(tables, &list, &(struct plan_options){ .live = true }, &plan, NULL),
		0);
	vec_for_each(group, &plan)
		assert_true(runs(&group->events));
	for (size_t i = 0; i < METRICS; i++) {
		check_metric(&plan, &metrics[i]);
		vec_free(&metrics[i].events);
	}
}

static void every_group_runs_and_no_metric_is_split_that_need_not_be(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		boot(machines[i].name, machines[i].patch);
		for (uint64_t seed = 0; seed < 3; seed++)
			check_machine(&machines[i], seed);
	}
}

static void an_event_that_must_be_alone_shares_only_fixed_counters(void **state)
{
	const struct table_event alone = { .counters = 0xf, NO_FIXED_COUNTER, .alone = true };
	const struct table_event plain = { .counters = 0xf, NO_FIXED_COUNTER };
	const struct table_event instructions = { .counters = 0xf, .fixed_counter = 0 };
	const struct counters counters = { 4, 3 };

	assert_int_equal(event_set_cost(&(struct event_set){ { &alone, &plain }, 2 }, &counters),
			 DOES_NOT_FIT);
	assert_int_equal(
		event_set_cost(&(struct event_set){ { &alone, &instructions }, 2 }, &counters), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_group_runs_and_no_metric_is_split_that_need_not_be),
		cmocka_unit_test(an_event_that_must_be_alone_shares_only_fixed_counters),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
