/* The handles of tacho.h, on simulated machines. */
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <tacho.h>

#include "sim/events.h"

#define SLOWDOWN_NS (100 * NS_PER_US)
#define SIX "cycles,instructions,branches,branch-misses,cache-references,cache-misses"

ssize_t real_kernel_read(int fd, void *buffer, size_t size) __asm__("__real_kernel_read");
ssize_t counted_read(int fd, void *buffer, size_t size) __asm__("__wrap_kernel_read");
uint64_t real_counter(uint32_t counter) __asm__("__real_kernel_read_counter");
uint64_t counted_counter(uint32_t counter) __asm__("__wrap_kernel_read_counter");

/* The simulator's two ways cost about the same, so a test makes one of them slow. */
static enum {
	NEITHER,
	SYSTEM_CALL,
	INSTRUCTION
} slow_way;
static int system_calls, instructions;

static void dawdle(void)
{
	for (uint64_t end = clock_now_ns() + SLOWDOWN_NS; clock_now_ns() < end;)
		continue;
}

ssize_t counted_read(int fd, void *buffer, size_t size)
{
	system_calls++;
	if (slow_way == SYSTEM_CALL)
		dawdle();
	return real_kernel_read(fd, buffer, size);
}

uint64_t counted_counter(uint32_t counter)
{
	instructions++;
	if (slow_way == INSTRUCTION)
		dawdle();
	return real_counter(counter);
}

static struct tacho_counters *open_with(const char *events, uint64_t flags, int slow)
{
	struct tacho_counters_opts opts = { sizeof(opts), events, flags };
	struct tacho_counters *counters;

	slow_way = slow;
	assert_int_equal(tacho_counters_open(&opts, &counters, NULL), 0);
	slow_way = NEITHER;
	return counters;
}

static struct tacho_counters *open_events(const char *events)
{
	return open_with(events, 0, SYSTEM_CALL);
}

static double value_of(const struct tacho_counters *counters, size_t index)
{
	return tacho_counters_get(counters, index)->value;
}

static void measure(struct tacho_counters *counters)
{
	assert_int_equal(tacho_counters_start(counters), 0);
	work(10);
	system_calls = instructions = 0;
	assert_int_equal(tacho_counters_stop(counters), 0);
}

/* A fast count must lie between the kernel's counts of a shorter and a longer stretch. */
static void check_between_kernel_reads(uint64_t work_ms)
{
	struct tacho_counters *outer = open_with("instructions", TACHO_NO_FAST_READS, NEITHER);
	struct tacho_counters *inner = open_with("instructions", TACHO_NO_FAST_READS, NEITHER);
	struct tacho_counters *fast = open_events("instructions");

	assert_true(tacho_counters_get(fast, 0)->fast);
	tacho_counters_start(outer);
	tacho_counters_start(fast);
	tacho_counters_start(inner);
	for (int i = 0; i < 10; i++) {
		work(work_ms / 10);
		tacho_counters_read(inner);
		system_calls = 0;
		tacho_counters_read(fast);
		assert_int_equal(system_calls, 0);
		tacho_counters_read(outer);
		assert_in_range(value_of(fast, 0), value_of(inner, 0), value_of(outer, 0));
	}
	tacho_counters_close(outer);
	tacho_counters_close(inner);
	tacho_counters_close(fast);
}

static void fast_reads_are_right_while_the_lock_changes(void **state)
{
	boot("skylake-sp", "{\"pmus\": {\"cpu\": {\"moved_every\": 3}}}");
	check_between_kernel_reads(10);
}

/* At 400 instructions a nanosecond, an Arm counter's 32 bits last for 10 ms. */
static void fast_reads_are_right_when_the_counter_wraps(void **state)
{
	boot("neoverse-v2", "{\"sysctl\": {\"perf_user_access\": 1}, "
			    "\"pmus\": {\"armv8_pmuv3_0\": {\"rates\": {\"0x8\": 400}}}}");
	check_between_kernel_reads(30);
}

static void an_x86_counter_wraps_too(void **state)
{
	boot("skylake-sp", "{\"pmus\": {\"cpu\": {\"rates\": {\"0xc0\": 2e7}}}}");
	check_between_kernel_reads(30);
}

static void check_one_system_call(struct tacho_counters *counters)
{
	measure(counters);
	assert_false(tacho_counters_get(counters, 0)->fast);
	assert_int_equal(system_calls, 1);
	assert_int_equal(instructions, 0);
	tacho_counters_close(counters);
}

static void a_trapped_or_forbidden_instruction_gives_way_to_one_read(void **state)
{
	boot("skylake-sp", NULL);
	check_one_system_call(open_with("cycles,instructions", 0, INSTRUCTION));
	boot("skylake-sp", "{\"pmus\": {\"cpu\": {\"sysfs\": {\"rdpmc\": 0}}}}");
	check_one_system_call(open_events("cycles,instructions"));
	boot("neoverse-v2", NULL);
	check_one_system_call(open_events("cycles,instructions"));
}

static void *stop_counters(void *counters)
{
	tacho_counters_stop(counters);
	return NULL;
}

static void another_thread_asks_the_kernel(void **state)
{
	pthread_t thread;

	boot("skylake-sp", NULL);

	struct tacho_counters *counters = open_events("instructions");

	tacho_counters_start(counters);
	work(5);
	instructions = 0;
	pthread_create(&thread, NULL, stop_counters, counters);
	pthread_join(thread, NULL);
	assert_int_equal(instructions, 0);
	assert_true(value_of(counters, 0) >= 6 * 4e6);
	tacho_counters_close(counters);
}

static void denied_context_switches_come_from_the_scheduler(void **state)
{
	pthread_t thread;

	boot("vm-no-pmu", PART("unprivileged"));

	struct tacho_counters *counters = open_events("context-switches");

	tacho_counters_start(counters);
	for (int i = 0; i < 20; i++)
		usleep(2000);
	pthread_create(&thread, NULL, stop_counters, counters);
	pthread_join(thread, NULL);
	assert_in_range(value_of(counters, 0), 15, 60);
	tacho_counters_close(counters);
}

static void a_counter_that_is_taken_away_is_scaled(void **state)
{
	boot("zen4", NO_WATCHDOG);

	struct tacho_counters *counters = open_events("cycles,task-clock");
	struct tacho_counters *rival = open_events(SIX);
	const struct tacho_count *cycles = tacho_counters_get(counters, 0);

	measure(counters);
	assert_int_equal(cycles->quality, TACHO_SCALED);
	assert_float_equal(cycles->running_percent, 50, 1);
	assert_float_equal(cycles->value / value_of(counters, 1), 3.5e6, 0.35e6);
	assert_float_equal((double)cycles->raw / cycles->value, 0.5, 0.01);
	tacho_counters_close(rival);
	tacho_counters_close(counters);
}

/* Six fit Zen's six counters, so the kernel accepts them as a group; but the watchdog holds one. */
static void events_are_packed_into_groups_that_can_run(void **state)
{
	boot("zen4", "{\"sysctl\": {\"nmi_watchdog\": 1}}");

	struct tacho_counters *packed = open_events(SIX);

	measure(packed);
	assert_int_equal(system_calls, 2);
	assert_float_equal(value_of(packed, 0) / value_of(packed, 1), 1.25, 0.01);
	for (size_t i = 0; i < 6; i++)
		assert_int_equal(tacho_counters_get(packed, i)->quality, TACHO_SCALED);
	tacho_counters_close(packed);

	struct tacho_counters *forced = open_events("{" SIX "}");

	measure(forced);
	assert_int_equal(tacho_counters_get(forced, 0)->quality, TACHO_NOT_COUNTED);
	assert_true(isnan(value_of(forced, 0)));
	tacho_counters_close(forced);
}

/* Three quarters of the time at 4 GHz, and a quarter at 3. */
static void a_hybrid_cpus_core_types_are_summed_and_not_scaled(void **state)
{
	boot("alder-lake", NULL);

	struct tacho_counters *counters = open_events("cycles,task-clock");

	measure(counters);
	assert_float_equal(value_of(counters, 0) / value_of(counters, 1), 3.75e6, 0.3e6);
	assert_true(tacho_counters_get(counters, 0)->running_percent > 99);
	tacho_counters_close(counters);
}

static void linux_3_10_counts_with_and_without_children(void **state)
{
	boot("ivy-bridge", PART("linux-3.10"));
	for (uint64_t flags = 0; flags <= TACHO_INHERIT; flags++) {
		struct tacho_counters *counters =
			open_with("cycles,instructions", flags | TACHO_REQUIRE_ALL, SYSTEM_CALL);

		measure(counters);
		assert_int_equal(instructions, 0);
		assert_int_equal(tacho_counters_get(counters, 1)->quality, TACHO_MEASURED);
		assert_float_equal(value_of(counters, 0) / value_of(counters, 1), 0.5, 0.05);
		tacho_counters_close(counters);
	}
}

static void a_missing_event_says_why(void **state)
{
	struct tacho_counters_opts opts = { sizeof(opts), "page-faults,l2-misses",
					    TACHO_REQUIRE_ALL };
	struct tacho_error err;

	boot("vm-no-pmu", PART("unprivileged"));

	struct tacho_counters *counters = open_events(opts.events);

	assert_int_equal(tacho_counters_get(counters, 0)->quality, TACHO_NOT_COUNTED);
	measure(counters);
	assert_int_equal(tacho_counters_get(counters, 0)->covers, TACHO_COVERS_USER);
	assert_int_equal(tacho_counters_get(counters, 1)->quality, TACHO_UNSUPPORTED);
	assert_true(isnan(value_of(counters, 1)));
	assert_non_null(strstr(tacho_counters_get(counters, 1)->error->message, "no PMU"));
	assert_null(tacho_counters_get(counters, 2));
	tacho_counters_close(counters);

	errno = EDOM;
	assert_int_equal(tacho_counters_open(&opts, &counters, &err), -ENOENT);
	assert_int_equal(errno, EDOM);
	assert_null(counters);
	assert_non_null(strstr(err.message, "cannot count l2-misses"));
}

static void options_can_grow(void **state)
{
	struct {
		struct tacho_counters_opts known;
		uint64_t newer;
	} opts = { { sizeof(opts) } };
	struct tacho_counters *counters;

	boot("skylake-sp", NULL);
	assert_int_equal(tacho_counters_open(&opts.known, &counters, NULL), 0);
	tacho_counters_close(counters);
	opts.newer = 1;
	assert_int_equal(tacho_counters_open(&opts.known, &counters, NULL), -ENOTSUP);
	opts.known = (struct tacho_counters_opts){ sizeof(opts.known), .flags = 1 << 20 };
	assert_int_equal(tacho_counters_open(&opts.known, &counters, NULL), -ENOTSUP);
	opts.known.size = 0;
	assert_int_equal(tacho_counters_open(&opts.known, &counters, NULL), -EINVAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fast_reads_are_right_while_the_lock_changes),
		cmocka_unit_test(fast_reads_are_right_when_the_counter_wraps),
		cmocka_unit_test(an_x86_counter_wraps_too),
		cmocka_unit_test(a_trapped_or_forbidden_instruction_gives_way_to_one_read),
		cmocka_unit_test(another_thread_asks_the_kernel),
		cmocka_unit_test(denied_context_switches_come_from_the_scheduler),
		cmocka_unit_test(a_counter_that_is_taken_away_is_scaled),
		cmocka_unit_test(events_are_packed_into_groups_that_can_run),
		cmocka_unit_test(a_hybrid_cpus_core_types_are_summed_and_not_scaled),
		cmocka_unit_test(linux_3_10_counts_with_and_without_children),
		cmocka_unit_test(a_missing_event_says_why),
		cmocka_unit_test(options_can_grow),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
