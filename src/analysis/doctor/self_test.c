/* Workloads whose counts are known beforehand, measured on whatever hardware there is. */
#include <math.h>
#include <sys/mman.h>

#include "analysis/doctor/doctor.h"
#include "analysis/doctor/probe.h"
#include "analysis/topdown/aside.h"
#include "base/clock.h"
#include "base/error.h"
#include "host/kernel.h"
#include "host/machine.h"

#define TURNS UINT64_C(20000000)
#define INSTRUCTIONS_PER_TURN 2
#define PAGES 512
#define WRITES 100
#define RING_PAGES 8
#define ENOUGH_SAMPLES 50
/* More events than any PMU has counters, for long enough that each has many turns. */
#define RIVALS 40
#define RIVALRY_NS (600 * NS_PER_MS)

struct outcome {
	double expected, measured;
};

struct self_test {
	const char *name;
	const char *title;
	const char *events;
	double tolerance; /* in percent */
	/* A failure means that it cannot run here. */
	int (*run)(const char *events, struct outcome *outcome, struct tacho_error *err);
};

struct code_range {
	uintptr_t start, end;
};

/* Two instructions a turn, one of them a branch. Gives where they are. */
__attribute__((noinline)) static struct code_range spin(uint64_t turns)
{
	struct code_range loop;

#if defined(__x86_64__)
	__asm__ volatile("lea 1f(%%rip), %0; lea 2f(%%rip), %1; 1: dec %2; jnz 1b; 2:"
			 : "=&r"(loop.start), "=&r"(loop.end), "+r"(turns)
			 :
			 : "cc");
#else
	__asm__ volatile("adr %0, 1f; adr %1, 2f; 1: subs %2, %2, #1; b.ne 1b; 2:"
			 : "=&r"(loop.start), "=&r"(loop.end), "+r"(turns)
			 :
			 : "cc");
#endif
	return loop;
}

static int start(struct probe *probe, const char *events, struct tacho_error *err)
{
	int status = probe_open(probe, &(struct probe_request){ events }, err);

	if (status == 0)
		probe_switch(probe, PERF_EVENT_IOC_ENABLE);
	return status;
}

/* A hybrid CPU has an event for each core type. */
static double total(const struct probe *probe)
{
	uint64_t sum = 0;

	vec_for_each(fd, &probe->fds)
		sum += probe_read(*fd).raw;
	return (double)sum;
}

static int count_turns(const char *events, struct outcome *outcome, struct tacho_error *err)
{
	auto_probe struct probe probe = { 0 };
	int status = start(&probe, events, err);

	if (status < 0)
		return status;
	spin(TURNS);
	*outcome = (struct outcome){ TURNS, total(&probe) };
	return 0;
}

static int count_instructions(const char *events, struct outcome *outcome, struct tacho_error *err)
{
	int status = count_turns(events, outcome, err);

	outcome->expected *= INSTRUCTIONS_PER_TURN;
	return status;
}

static int count_time(const char *events, struct outcome *outcome, struct tacho_error *err)
{
	auto_probe struct probe probe = { 0 };
	int status = start(&probe, events, err);
	uint64_t before = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);

	if (status < 0)
		return status;
	spin(4 * TURNS);
	outcome->expected = (double)(clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before);
	outcome->measured = total(&probe);
	return 0;
}

/* A sanitizer's own memory would fault too. */
__attribute__((no_sanitize("address"))) static void touch(volatile char *memory, size_t page)
{
	for (size_t i = 0; i < PAGES; i++)
		memory[i * page] = 1;
}

static int count_faults(const char *events, struct outcome *outcome, struct tacho_error *err)
{
	auto_probe struct probe probe = { 0 };
	size_t page = (size_t)getpagesize();
	int status = start(&probe, events, err);

	if (status < 0)
		return status;

	char *memory = mmap(NULL, PAGES * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		return error_no_memory(err);
	madvise(memory, PAGES * page, MADV_NOHUGEPAGE);

	double before = total(&probe);

	touch(memory, page);
	*outcome = (struct outcome){ PAGES, total(&probe) - before };
	munmap(memory, PAGES * page);
	return 0;
}

static int count_writes(const char *access, struct outcome *outcome, struct tacho_error *err)
{
	static volatile uint64_t watched;
	auto_probe struct probe probe = { 0 };
	char event[64];

	snprintf(event, sizeof(event), "mem:%p/8:%s", (void *)&watched, access);

	int status = start(&probe, event, err);

	if (status < 0)
		return status;
	for (uint64_t i = 0; i < WRITES; i++)
		watched = i;
	*outcome = (struct outcome){ WRITES, total(&probe) };
	return 0;
}

static int count_in_turns(const char *events, struct outcome *outcome, struct tacho_error *err)
{
	auto_probe struct probe probe = { 0 };
	char rivals[RIVALS * 32] = "";
	double raw = 0, running = 0, enabled = 0;

	for (int i = 0; i < RIVALS; i++)
		snprintf(strchr(rivals, '\0'), 32, "%s%s", i ? "," : "", events);

	int status = start(&probe, rivals, err);

	if (status < 0)
		return status;
	for (uint64_t end = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) + RIVALRY_NS;
	     clock_read_ns(CLOCK_THREAD_CPUTIME_ID) < end; spin(TURNS))
		outcome->expected += TURNS * INSTRUCTIONS_PER_TURN;
	probe_switch(&probe, PERF_EVENT_IOC_DISABLE);
	for (size_t i = 0; i < probe.fds.len && probe.list.events.at[i].request == 0; i++) {
		struct probe_count count = probe_read(probe.fds.at[i]);

		raw += (double)count.raw;
		running += (double)count.running_ns;
		enabled = (double)count.enabled_ns;
	}
	outcome->measured = running ? raw * enabled / running : 0;
	return 0;
}

/* The ring is never drained, so its records do not wrap. */
static void tally_samples(const struct perf_event_mmap_page *page, struct code_range loop,
			  struct outcome *outcome)
{
	const char *data = (const char *)page + getpagesize();
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);

	for (uint64_t at = 0; at < head;) {
		const struct {
			struct perf_event_header header;
			uint64_t ip;
		} *record = (const void *)(data + at);

		if (record->header.type == PERF_RECORD_SAMPLE) {
			outcome->expected++;
			outcome->measured += record->ip >= loop.start && record->ip < loop.end;
		}
		at += record->header.size;
	}
}

static int sample_loop(const char *events, struct outcome *outcome, struct tacho_error *err)
{
	/* In nanoseconds or cycles, and a multiple of 16 for IBS. */
	struct probe_request request = { events, 200000 };
	size_t size = (1 + RING_PAGES) * (size_t)getpagesize();
	auto_probe struct probe probe = { 0 };
	int status = probe_open(&probe, &request, err);

	if (status < 0)
		return status;
	vec_for_each(fd, &probe.fds) {
		void *ring;

		status = kernel_mmap(*fd, size, PROT_READ | PROT_WRITE, 0, &ring);
		if (status < 0)
			return error_system(err, -status, "cannot map a sample buffer");
		kernel_ioctl(*fd, PERF_EVENT_IOC_ENABLE, 0);

		struct code_range loop = spin(5 * TURNS);

		kernel_ioctl(*fd, PERF_EVENT_IOC_DISABLE, 0);
		tally_samples(ring, loop, outcome);
		kernel_munmap(ring, size);
	}
	outcome->expected = fmax(outcome->expected, ENOUGH_SAMPLES);
	return 0;
}

static int sample_precisely(const char *events, struct outcome *outcome, struct tacho_error *err)
{
	/* Arm's driver accepts any precision, and delivers none. */
	if (text_equal(machine_cpu().arch, "aarch64"))
		return error_set(err, ENOTSUP, "Arm's cycle samples are never precise");
	return sample_loop(events, outcome, err);
}

static int read_in_user_space(const char *events, struct outcome *outcome, struct tacho_error *err)
{
	struct tacho_counters_opts opts = { .size = sizeof(opts), .events = events };
	struct tacho_counters *counters;
	int status = probe_try(&(struct probe_request){ events }, err) ?:
			     tacho_counters_open(&opts, &counters, err);

	if (status != 0)
		return status;
	tacho_counters_start(counters);
	spin(TURNS);
	tacho_counters_read(counters);

	const struct tacho_count *count = tacho_counters_get(counters, 0);

	*outcome = (struct outcome){ TURNS * INSTRUCTIONS_PER_TURN, (double)count->raw };
	if (!count->fast)
		status = error_set(err, ENOTSUP, "they are not allowed");
	tacho_counters_close(counters);
	return status;
}

static int add_up_level_1(const struct result *result, struct outcome *outcome,
			  struct tacho_error *err)
{
	const struct table *nodes = result_find_table(result, "topdown");
	const char *pmu = row_text(table_row(nodes, 0), "pmu") ?: "";

	outcome->expected = 100;
	for (size_t i = 0; i < table_length(nodes); i++) {
		const struct row *node = table_row(nodes, i);

		if (row_number(node, "level") == 1 && text_equal(row_text(node, "pmu") ?: "", pmu))
			outcome->measured += row_number(node, "percent");
	}
	if (table_length(nodes) && !isnan(outcome->measured))
		return 0;
	return error_set(err, ENODATA, "%s",
			 row_text(table_row(result_find_table(result, "notes"), 0), "cause") ?:
				 "it could not be counted");
}

/* A model that does not fit the CPU gives shares outside 0 to 100, or of another sum. */
static int classify_loop(const char *events, struct outcome *outcome, struct tacho_error *err)
{
	int self = gettid();
	struct target_spec spec = { .tids = { &self, 1 } };
	auto_target struct target *target = NULL;
	auto_call(topdown_aside_close) struct topdown_aside aside = { 0 };
	auto_result struct result *result = result_new("topdown");
	int status = probe_try(&(struct probe_request){ events }, err) ?:
			     target_open(&spec, &target, err);

	if (status != 0)
		return status;
	topdown_aside_open(&aside, target);
	status = target_start(target, err);
	spin(20 * TURNS);
	status = status ?: topdown_aside_read(&aside, err);
	if (!result)
		return error_no_memory(err);
	status = status ?: topdown_aside_report(&aside, 100, result, err);
	return status ?: add_up_level_1(result, outcome, err);
}

/* Time stolen from a VM counts as task-clock, but not as CPU time: hence that tolerance. */
static const struct self_test self_tests[] = {
	{ "task_clock", "CPU time, in ns", "task-clock:u", 25, count_time },
	{ "page_faults", "Page faults", "page-faults:u", 1, count_faults },
	{ "watchpoint", "Writes to a watched word", "w:u", 0, count_writes },
	{ "timer_samples", "Timer samples in a loop", "cpu-clock:u", 10, sample_loop },
	{ "instructions", "Instructions", "instructions:u", 0.1, count_instructions },
	{ "branches", "Branches", "branches:u", 0.1, count_turns },
	{ "user_reads", "Read from user space", "instructions:u", 0.1, read_in_user_space },
	{ "topdown", "Top-down level 1, in %", "cycles:u", 5, classify_loop },
	{ "multiplexing", "Multiplexed instructions", "instructions:u", 15, count_in_turns },
	{ "cycle_samples", "Cycle samples in a loop", "cycles:u", 10, sample_loop },
	{ "precise_samples", "Precise samples in a loop", "cycles:pp", 10, sample_precisely },
};

size_t doctor_self_test(struct result *result)
{
	size_t failures = 0;

	for (const struct self_test *test = self_tests; test < self_tests + ARRAY_SIZE(self_tests);
	     test++) {
		struct row *row = table_add_row(result_table(result, "self_tests"));
		struct outcome outcome = { 0 };
		struct tacho_error err;
		bool ran = test->run(test->events, &outcome, &err) == 0;
		bool failed = ran && fabs(outcome.measured - outcome.expected) >
					     outcome.expected * test->tolerance / 100;

		row_set_text(row, "name", test->name);
		row_set_text(row, "title", test->title);
		row_set_text(row, "status", failed ? "failed" : ran ? "passed" : "skipped");
		row_set_real(row, "expected", ran ? outcome.expected : NAN);
		row_set_real(row, "measured", ran ? outcome.measured : NAN);
		row_set_real(row, "tolerance_percent", test->tolerance);
		row_set_text(row, "cause", ran ? NULL : err.message);
		failures += failed;
	}
	return failures;
}
