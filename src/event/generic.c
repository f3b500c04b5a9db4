#include "event/generic.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "event/event.h"

#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id
#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id

static const struct generic_event plain_events[] = {
	{ "task-clock", NULL, SOFTWARE(TASK_CLOCK), "time on a CPU" },
	{ "cpu-clock", NULL, SOFTWARE(CPU_CLOCK), "time on a CPU, by the CPU's own timer" },
	{ "context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "times a thread left its CPU" },
	{ "cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), "moves to another CPU" },
	{ "page-faults", "faults", SOFTWARE(PAGE_FAULTS), "page faults of both kinds" },
	{ "minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), "page faults served from memory" },
	{ "major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), "page faults that waited for IO" },
	{ "alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS), "unaligned accesses fixed up" },
	{ "emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS), "instructions emulated" },
	{ "cgroup-switches", NULL, SOFTWARE(CGROUP_SWITCHES), "switches to another cgroup" },
	{ "dummy", NULL, SOFTWARE(DUMMY), "counts nothing" },
	{ "duration_time", NULL, EVENT_TYPE_TIME, EVENT_DURATION, "time on the wall clock" },
	{ "user_time", NULL, EVENT_TYPE_TIME, EVENT_USER_TIME, "CPU time in user space" },
	{ "system_time", NULL, EVENT_TYPE_TIME, EVENT_SYSTEM_TIME, "CPU time in the kernel" },
	{ "cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "core clock cycles" },
	{ "instructions", NULL, HARDWARE(INSTRUCTIONS), "instructions completed" },
	{ "branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "branch instructions" },
	{ "branch-misses", NULL, HARDWARE(BRANCH_MISSES), "branches mispredicted" },
	{ "cache-references", NULL, HARDWARE(CACHE_REFERENCES),
	  "accesses to a cache; the CPU decides which" },
	{ "cache-misses", NULL, HARDWARE(CACHE_MISSES), "misses in that cache" },
	{ "ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES), "cycles at a constant frequency" },
	{ "bus-cycles", NULL, HARDWARE(BUS_CYCLES), "cycles of the bus clock" },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
	  "cycles without an instruction to issue" },
	{ "stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
	  "cycles waiting for data or a unit" },
};

/* A cache event's name has a cache, an operation and a result. The first spelling is the usual. */
#define SPELLINGS 5

static const char *const caches[][SPELLINGS] = {
	[PERF_COUNT_HW_CACHE_L1D] = { "L1-dcache", "l1-d", "l1d", "l1-data" },
	[PERF_COUNT_HW_CACHE_L1I] = { "L1-icache", "l1-i", "l1i", "l1-instruction" },
	[PERF_COUNT_HW_CACHE_LL] = { "LLC" },
	[PERF_COUNT_HW_CACHE_DTLB] = { "dTLB", "d-tlb", "data-tlb" },
	[PERF_COUNT_HW_CACHE_ITLB] = { "iTLB", "i-tlb", "instruction-tlb" },
	[PERF_COUNT_HW_CACHE_BPU] = { "branch", "bpu", "btb", "bpc" },
	[PERF_COUNT_HW_CACHE_NODE] = { "node" },
};

static const char *const operations[][SPELLINGS] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "load", "loads", "read" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "store", "stores", "write" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "prefetch", "prefetches", "speculative-read",
					      "speculative-load" },
};

static const char *const results[][SPELLINGS] = {
	[PERF_COUNT_HW_CACHE_RESULT_ACCESS] = { "refs", "reference", "ops", "access" },
	[PERF_COUNT_HW_CACHE_RESULT_MISS] = { "misses", "miss" },
};

/* Code is never stored to, and only the cache itself prefetches it. */
static bool cache_has_operation(size_t cache, size_t operation)
{
	if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
		return operation == PERF_COUNT_HW_CACHE_OP_READ;
	return cache != PERF_COUNT_HW_CACHE_L1I || operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

static struct generic_event cache_event(size_t cache, size_t operation, size_t result)
{
	struct generic_event event = { .type = PERF_TYPE_HW_CACHE,
				       .config = cache | operation << 8 | result << 16 };
	bool misses = result == PERF_COUNT_HW_CACHE_RESULT_MISS;

	snprintf(event.name, sizeof(event.name), "%s-%s%s", caches[cache][0],
		 operations[operation][misses ? 0 : 1], misses ? "-misses" : "");
	return event;
}

bool generic_event_at(size_t index, struct generic_event *event)
{
	if (index < ARRAY_SIZE(plain_events)) {
		*event = plain_events[index];
		return true;
	}
	index -= ARRAY_SIZE(plain_events);
	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		for (size_t operation = 0; operation < ARRAY_SIZE(operations); operation++) {
			if (!cache_has_operation(cache, operation))
				continue;
			if (index < ARRAY_SIZE(results)) {
				*event = cache_event(cache, operation, index);
				return true;
			}
			index -= ARRAY_SIZE(results);
		}
	}
	return false;
}

/* The row of @words that *@text starts with, which moves past it and its dash; or -1. */
static int take_word(const char **text, const char *const words[][SPELLINGS], size_t count)
{
	for (size_t row = 0; row < count; row++) {
		for (const char *const *word = words[row]; *word; word++) {
			size_t length = strlen(*word);

			if (strncasecmp(*text, *word, length) != 0)
				continue;

			const char *end = *text + length;

			if (!end[0] || (end[0] == '-' && end[1])) {
				*text = end[0] ? end + 1 : end;
				return (int)row;
			}
		}
	}
	return -1;
}

/* The operation and the result come in either order, and default to loads and to accesses. */
static bool find_cache_event(const char *name, struct generic_event *event)
{
	int cache = take_word(&name, caches, ARRAY_SIZE(caches));
	int result = take_word(&name, results, ARRAY_SIZE(results));
	int operation = max_of(take_word(&name, operations, ARRAY_SIZE(operations)), 0);

	if (result < 0)
		result = max_of(take_word(&name, results, ARRAY_SIZE(results)), 0);
	if (cache < 0 || *name || !cache_has_operation((size_t)cache, (size_t)operation))
		return false;
	*event = cache_event((size_t)cache, (size_t)operation, (size_t)result);
	return true;
}

bool generic_event_find(const char *name, struct generic_event *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(plain_events); i++) {
		const struct generic_event *known = &plain_events[i];

		if (strcasecmp(name, known->name) == 0 ||
		    (known->alias && strcasecmp(name, known->alias) == 0)) {
			*event = *known;
			return true;
		}
	}
	return find_cache_event(name, event);
}
