/*
 * Keeping off the target's CPUs. A command starts on tacho's CPU, and the scheduler often leaves
 * the two together, above all in a VM. All of tacho's work then comes out of the target's time.
 */
#include <sched.h>

#include "base/clock.h"
#include "capture/sampling/sampler.h"

/* A CPU without a record for so long is free of the target. */
#define FREE_AFTER_NS (20 * NS_PER_MS)

/* So as not to fight a scheduler that has its reasons. */
#define MOVE_GAP_NS (20 * NS_PER_MS)

static bool runs_target(const struct sampler_cpu *cpu, uint64_t now)
{
	return cpu->busy_ns && now - cpu->busy_ns < FREE_AFTER_NS;
}

/* The affinity is put back at once: a task that sleeps much stays where it last ran. */
static void move_to_free_cpu(const struct sampler *sampler, uint64_t now)
{
	cpu_set_t allowed, free_cpus;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) < 0)
		return;
	free_cpus = allowed;
	vec_for_each(cpu, &sampler->cpus)
		if (runs_target(cpu, now))
			CPU_CLR((size_t)cpu->number, &free_cpus);
	if (CPU_COUNT(&free_cpus) && sched_setaffinity(0, sizeof(free_cpus), &free_cpus) == 0)
		sched_setaffinity(0, sizeof(allowed), &allowed);
}

void sampler_step_aside(struct sampler *sampler)
{
	uint64_t now = clock_now_ns();
	int own = sched_getcpu();
	bool in_the_way = false;

	if (target_kind(sampler->target) == TARGET_CPUS)
		return; /* tacho is part of that target */
	vec_for_each(cpu, &sampler->cpus) {
		if (!cpu->ring.page || ring_is_empty(&cpu->ring))
			continue;
		cpu->busy_ns = now;
		in_the_way |= cpu->number == own;
	}
	if (in_the_way && now - sampler->moved_ns >= MOVE_GAP_NS) {
		sampler->moved_ns = now;
		move_to_free_cpu(sampler, now);
	}
}
