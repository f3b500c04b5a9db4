/*
 * CPUs that come and go. The kernel stops a CPU's events when it goes offline and never starts them
 * again, except those of the PMUs outside the cores, which it moves to another CPU.
 */
#include "base/clock.h"
#include "capture/counting/state.h"
#include "host/machine.h"

/* Over less, the time between reading a witness and reading the clock would matter. */
#define SHORTEST_LOOK_NS (50 * NS_PER_MS)

int cpus_add_witness(struct counting *counting, int cpu)
{
	struct event clock = event_of_type(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	struct cpu_witness *witness = vec_extend(&counting->witnesses, 1);

	if (!witness)
		return -ENOMEM;
	witness->clock = (struct group){ .tid = -1, .cpu = cpu };
	counting->descriptors_wanted++;

	int status = group_add(&witness->clock, &clock, NULL);

	group_enable(&witness->clock);
	witness->looked_ns = clock_now_ns();
	return status == -EMFILE ? status : 0;
}

/* A CPU may have gone and come back between two looks at the list of those online. */
static bool witness_has_stopped(struct cpu_witness *witness)
{
	struct reading first = { 0 }, second = { 0 };
	uint64_t now = clock_now_ns(), passed = now - witness->looked_ns;

	if (!witness->clock.fds.len || passed < SHORTEST_LOOK_NS)
		return false;
	group_read(&witness->clock, &first);

	bool behind = first.enabled_ns - witness->enabled_ns < passed - passed / 100;

	witness->enabled_ns = first.enabled_ns;
	witness->looked_ns = now;
	return behind && group_read(&witness->clock, &second) == 0 &&
	       second.enabled_ns == first.enabled_ns;
}

static void close_cpu(struct counting *counting, struct cpu_witness *witness)
{
	vec_for_each(site, &counting->sites) {
		if ((*site)->at.cpu != witness->clock.cpu || (*site)->shared)
			continue;
		site_read(counting, *site);
		site_close(*site);
	}
	group_close(&witness->clock);
	*witness = counting->witnesses.at[--counting->witnesses.len];
	counting->changed_cpus++;
}

void cpus_follow(struct counting *counting, bool ask_witnesses)
{
	const struct ids *chosen = &target_spec(counting->target)->cpus;
	auto_vec struct ids online = { 0 };
	auto_vec struct ids counted = { 0 };

	if (machine_online_cpus(&online, NULL) < 0 || vec_reserve(&counted, online.len) < 0)
		return;
	for (size_t i = counting->witnesses.len; i-- > 0;) {
		struct cpu_witness *witness = &counting->witnesses.at[i];

		if (!ids_contain(&online, witness->clock.cpu) ||
		    (ask_witnesses && witness_has_stopped(witness)))
			close_cpu(counting, witness);
		else
			counted.at[counted.len++] = witness->clock.cpu;
	}
	ids_sort(&counted);
	vec_for_each(cpu, &online)
		if (!ids_contain(&counted, *cpu) && (!chosen->len || ids_contain(chosen, *cpu)))
			counting->changed_cpus += site_open_cpu(counting, *cpu) == 0;
}
