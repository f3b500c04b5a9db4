/* The time split of scripted programs. In a script, each letter is what a thread does for 10 ms. */
#include "unit.h"

#include <math.h>
#include <string.h>

#include "analysis/time/contention.h"

#define STEP 0.01
#define STEPS 240
#define PID 100

/* r runs in user code, k in the kernel, q is queued; the waits are in the order of their enum. */
static const char wait_letters[] = "dlonsptgcju";

static void play(struct timeline *timeline, struct thread_history *thread, char now, char before)
{
	const char *letter = strchr(wait_letters, now);
	bool runs = now == 'r' || now == 'k';
	int64_t wait = TIMELINE_RUNNABLE;

	if (letter) {
		struct wait kind;

		memset(&kind, 0, sizeof(kind));
		kind.kind = (enum wait_kind)(letter - wait_letters);
		wait = timeline_know_wait(timeline, &kind);
	}
	thread->queued += now == 'q' ? STEP : 0;
	thread->switches += runs && now != before;
	thread->usage.user += now == 'r' ? STEP : 0;
	thread->usage.kernel += now == 'k' ? STEP : 0;
	timeline->total.user += now == 'r' ? STEP : 0;
	timeline->total.kernel += now == 'k' ? STEP : 0;
	assert_int_equal(timeline_add_look(timeline, thread, wait, STEP, runs ? STEP : 0), 0);
}

/* Each script repeats. With a '|', its two parts each take half of the run.
 * One that starts with '#' is that of a thread with a numbered name. */
static char letter_at(const char *script, size_t step)
{
	const char *bar = strchr(script, '|');

	script += *script == '#';
	if (bar && step >= STEPS / 2)
		script = bar + 1;
	return script[step % strcspn(script, "|")];
}

static void build(struct timeline *timeline, const char *const scripts[])
{
	*timeline = (struct timeline){ .supply.allowed_cpus = 2 };
	for (int i = 0; scripts[i]; i++) {
		struct thread_history *thread =
			timeline_add_thread(timeline, (struct task_id){ PID, PID + i });

		if (*scripts[i] == '#')
			snprintf(thread->name, sizeof(thread->name), "Thread-%d", i % 10);
	}
	for (size_t step = 0; step < STEPS; step++) {
		timeline_advance(timeline, (double)(step + 1) * STEP - STEP / 2);
		for (size_t i = 0; scripts[i]; i++)
			play(timeline, timeline->threads.at[i], letter_at(scripts[i], step),
			     letter_at(scripts[i], step + STEPS - 1));
	}
}

static void check(const char *kind, double percent, const char *second, struct lock_code code,
		  const char *const scripts[])
{
	auto_call(timeline_free) struct timeline timeline;
	auto_call(time_split_free) struct time_split split;
	auto_result struct result *result = result_new("diagnose");

	build(&timeline, scripts);
	assert_int_equal(time_split(&timeline, 0, &split), 0);
	contention_find(&split, &code);
	time_add_verdict(&split, result);

	const struct row *verdict = table_row(result_find_table(result, "findings"), 0);

	assert_string_equal(row_text(verdict, "kind"), kind);
	assert_float_equal(row_number(verdict, "percent"), percent, 2);
	assert_string_equal(row_text(verdict, "close_second") ?: "", second);
}

#define THREADS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define expect(kind, percent, ...)                                                                 \
	check(kind, percent, "", (struct lock_code){ 0 }, THREADS(__VA_ARGS__))

static void idle_threads_do_not_count(void **state)
{
	expect("cpu-bound", 100, "j", "r");
	expect("cpu-bound", 100, "r", "c", "c", "c", "t", "g");
	expect("cpu-bound", 100, "r", "s", "n", "n", "p");
}

static void six_threads_behind_a_mutex_are_lock_bound(void **state)
{
	expect("lock-bound", 83.3, "j", "rlllll", "lrllll", "llrlll", "lllrll", "llllrl", "lllllr");
}

static void threads_that_take_turns_are_lock_bound(void **state)
{
	expect("lock-bound", 73, "j", "rttt", "trtt", "ttrt", "tttr");
}

static void a_pool_that_is_fed_one_job_at_a_time_is_not(void **state)
{
	expect("cpu-bound", 100, "rccc", "crrrcccccccc", "cccccrrrcccc", "cccccccccrrr");
	expect("cpu-bound", 100, "j", "rcccc", "crrrrcccccccccc", "ccccccrrrrccccc",
	       "cccccccccccrrrr");
}

static void an_unfair_lock_is_a_lock_but_a_slow_producer_is_not(void **state)
{
	expect("lock-bound", 72, "j", "#rrrrrrrrrrrrrrrrrccc", "#cccccccccccccccccrcc",
	       "#ccccccccccccccccccrc", "#cccccccccccccccccccr");
	expect("cpu-bound", 100, "j", "#r", "#cccccccccccccccccrcc", "#ccccccccccccccccccrc",
	       "#cccccccccccccccccccr");
}

static void waiting_for_the_programs_own_socket_counts_only_when_both_ends_do(void **state)
{
	expect("cpu-bound", 100, "ruu", "urr", "uuu");
	expect("io-bound", 75, "ruuu", "uuuu");
}

static void phases_that_follow_each_other_are_not_a_lock(void **state)
{
	expect("cpu-bound", 100, "j", "rk|c", "c|rk");
}

static void when_nothing_works_the_wait_counts_once(void **state)
{
	expect("sleeping", 100, "j", "s", "c", "c");
	expect("io-bound", 100, "p", "j");
	expect("io-bound", 75, "rppp", "c", "c");
}

static void kernel_time_beside_io_is_io(void **state)
{
	expect("io-bound", 100, "kkd");
	expect("cpu-bound", 100, "kkr");
	check("io-bound", 51, "cpu-bound", (struct lock_code){ 0 }, THREADS("kd|k"));
}

static void a_starved_loop_is_not_io_bound(void **state)
{
	expect("cpu-starved", 75, "rqqq");
	check("cpu-bound", 60, "cpu-starved", (struct lock_code){ 0 }, THREADS("rrrqq"));
}

static void contending_counts_as_the_lock_but_uncontended_locking_does_not(void **state)
{
	const struct lock_code half = { .named = STEPS * STEP };

	check("lock-bound", 100, "", half, THREADS("rkqq", "kqqr", "qqrk", "qrkq"));
	check("cpu-bound", 100, "", half, THREADS("r", "r"));
	check("cpu-bound", 100, "", half, THREADS("rrk"));
}

static void phases_tell_idle_from_working(void **state)
{
	auto_call(timeline_free) struct timeline timeline;
	auto_call(time_split_free) struct time_split split;
	double seconds[TIME_USES];

	build(&timeline, THREADS("rl|c", "c|rq"));
	assert_int_equal(time_split(&timeline, 0, &split), 0);
	vec_for_each(thread, &split.threads) {
		bool first = thread->history->id.tid == PID;
		double length = time_in_phase(thread, first ? 5 : 50, seconds);

		assert_float_equal(length, 4 * STEP, 1e-6);
		assert_float_equal(seconds[USE_USER], length / 2, 1e-6);
		assert_float_equal(seconds[first ? USE_LOCK : USE_CPU_WAIT], length / 2, 1e-6);
		time_in_phase(thread, first ? 50 : 5, seconds);
		assert_float_equal(seconds[USE_IDLE], length, 1e-6);
	}
}

static void the_uses_of_a_thread_add_up_to_its_life(void **state)
{
	static const char letters[] = "rkqdlonsptgcj";
	uint64_t seed = 6;

	for (int round = 0; round < 100; round++) {
		auto_call(timeline_free) struct timeline timeline;
		auto_call(time_split_free) struct time_split split;
		char scripts[3][8] = { "" };

		for (size_t i = 0; i < ARRAY_SIZE(scripts); i++)
			for (size_t at = 1 + random_below(&seed, 7); at-- > 0;)
				scripts[i][at] = letters[random_below(&seed, strlen(letters))];
		build(&timeline, THREADS(scripts[0], scripts[1], scripts[2]));
		assert_int_equal(time_split(&timeline, 0, &split), 0);
		vec_for_each(thread, &split.threads) {
			for (enum time_use use = 0; use < TIME_USES; use++)
				assert_true(thread->seconds[use] >= 0);
			assert_float_equal(time_working(thread->seconds) +
						   thread->seconds[USE_IDLE],
					   STEPS * STEP, 1e-3);
			assert_true(thread->io_kernel <= thread->seconds[USE_KERNEL] + 1e-6);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(idle_threads_do_not_count),
		cmocka_unit_test(six_threads_behind_a_mutex_are_lock_bound),
		cmocka_unit_test(threads_that_take_turns_are_lock_bound),
		cmocka_unit_test(a_pool_that_is_fed_one_job_at_a_time_is_not),
		cmocka_unit_test(waiting_for_the_programs_own_socket_counts_only_when_both_ends_do),
		cmocka_unit_test(an_unfair_lock_is_a_lock_but_a_slow_producer_is_not),
		cmocka_unit_test(phases_that_follow_each_other_are_not_a_lock),
		cmocka_unit_test(when_nothing_works_the_wait_counts_once),
		cmocka_unit_test(kernel_time_beside_io_is_io),
		cmocka_unit_test(a_starved_loop_is_not_io_bound),
		cmocka_unit_test(contending_counts_as_the_lock_but_uncontended_locking_does_not),
		cmocka_unit_test(phases_tell_idle_from_working),
		cmocka_unit_test(the_uses_of_a_thread_add_up_to_its_life),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
