#include "analysis/live/panels.h"

#define MB_PER_LINE 64e-6
#define MEGA 1e-6

const struct quantity_spec quantity_specs[QUANTITIES] = {
	[CAPACITY_SECONDS] = { "cpu_capacity_seconds",
			       "CPU time on offer: that of the online CPUs, or of one CPU for a "
			       "process or cgroup",
			       true },
	[BUSY_SECONDS] = { "cpu_busy_seconds", "CPU time used", true },
	[QUEUED_SECONDS] = { "run_queue_seconds", "Time that threads waited for a CPU, summed",
			     true },
	[PRESSURE_SECONDS] = { "cpu_pressure_seconds",
			       "Time in which at least one thread waited for a CPU", true },
	[CONTEXT_SWITCHES] = { "context_switches", "Context switches" },
	[MIGRATIONS] = { "migrations", "Moves of a thread to another CPU" },
	[PAGE_FAULTS] = { "page_faults", "Page faults, minor and major" },
	[CYCLES] = { "cycles", "Cycles in which the CPU was not halted" },
	[INSTRUCTIONS] = { "instructions", "Instructions retired" },
	[UNHALTED_SECONDS] = { "unhalted_seconds", "The time that those cycles took", true },
	[L2_MISSES] = { "l2_misses", "Misses of the L2 cache" },
	[LLC_MISSES] = { "llc_misses", "Misses of the last-level cache, by the cores' count" },
	[MISPREDICT_CYCLES] = { "branch_mispredict_cycles",
				"Cycles times their top-down share of branch mispredicts" },
	[L1_BOUND_CYCLES] = { "l1_bound_cycles", "Cycles times their top-down share of L1 bound" },
	[UNCORE_LLC_MISSES] = { "uncore_llc_misses",
				"Misses of the last-level cache, by the cache's own count" },
	[MEMORY_BYTES] = { "memory_bytes", "Bytes that the memory controllers read and wrote" },
	[MEMORY_READ_BYTES] = { "memory_read_bytes", "Bytes that the memory controllers read" },
	[MEMORY_WRITE_BYTES] = { "memory_write_bytes", "Bytes that the memory controllers wrote" },
};

const struct panel panels[PANELS] = {
	{ "utilisation", "Core", "Utilisation", "%",
	  "Share of the CPUs' time that was used. For a process or cgroup, 100% is one CPU.", 100,
	  BUSY_SECONDS, CAPACITY_SECONDS },
	{ "frequency", "Core", "Frequency", "GHz",
	  "The clock's rate while the core was not halted.", 1e-9, CYCLES, UNHALTED_SECONDS },
	{ "cpi", "Core", "CPI", "", "Cycles per instruction. Above 1, the core mostly waits.", 1,
	  CYCLES, INSTRUCTIONS },
	{ "l2_mpi", "Core", "L2 misses per instruction", "",
	  "Each costs a trip to the last-level cache or beyond.", 1, L2_MISSES, INSTRUCTIONS },
	{ "dram_bandwidth", "Core", "DRAM bandwidth", "MB/s",
	  "64 bytes for each miss of the last-level cache. It shows who reads, and lacks writes.",
	  MB_PER_LINE, LLC_MISSES, WALL_SECONDS, .quality = QUALITY_ESTIMATED },
	{ "llc_mpi", "Core", "LLC misses per instruction", "",
	  "Misses of the last-level cache, as the cores count them.", 1, LLC_MISSES, INSTRUCTIONS },
	{ "branch_mispredicts", "Core", "Top-down: branch mispredicts", "%",
	  "Share of the issue slots lost to mispredicted branches.", 100, MISPREDICT_CYCLES,
	  CYCLES },
	{ "l1_bound", "Core", "Top-down: L1 bound", "%",
	  "Share of cycles stalled on loads that did not miss L1.", 100, L1_BOUND_CYCLES, CYCLES },
	{ "uncore_llc_mpi", "Uncore", "LLC misses per instruction", "",
	  "Misses as the last-level cache counts them, prefetches too.", 1, UNCORE_LLC_MISSES,
	  INSTRUCTIONS },
	{ "memory_bandwidth", "Uncore", "Memory bandwidth: total", "MB/s",
	  "Reads and writes at the memory controllers, for devices too.", MEGA, MEMORY_BYTES,
	  WALL_SECONDS },
	{ "memory_read", "Uncore", "Memory bandwidth: read", "MB/s",
	  "Reads at the memory controllers.", MEGA, MEMORY_READ_BYTES, WALL_SECONDS },
	{ "memory_write", "Uncore", "Memory bandwidth: write", "MB/s",
	  "Writes at the memory controllers.", MEGA, MEMORY_WRITE_BYTES, WALL_SECONDS },
	{ "run_queue_wait", "Software", "Run-queue wait", "s/s",
	  "Seconds waited for a CPU in each second: the mean number of threads waiting.", 1,
	  QUEUED_SECONDS, WALL_SECONDS },
	{ "cpu_pressure", "Software", "CPU pressure", "%",
	  "Share of the time in which at least one thread waited for a CPU.", 100, PRESSURE_SECONDS,
	  WALL_SECONDS },
	{ "context_switches", "Software", "Context switches", "/s",
	  "Threads that blocked or were preempted.", 1, CONTEXT_SWITCHES, WALL_SECONDS },
	{ "migrations", "Software", "Migrations", "/s",
	  "Threads that moved to another CPU, and left their caches behind.", 1, MIGRATIONS,
	  WALL_SECONDS },
	{ "page_faults", "Software", "Page faults", "/s", "Minor and major faults.", 1, PAGE_FAULTS,
	  WALL_SECONDS },
};

void amount_add(struct amount *sum, struct amount part)
{
	if (!part.present)
		return;
	sum->present = true;
	sum->quality = quality_worst(sum->quality, part.quality);
	sum->number += part.number;
	sum->enabled_seconds += part.enabled_seconds;
	sum->running_seconds += part.running_seconds;
}
