/* The simulated kernel against the rules of the real one and its drivers. */
#include "events.h"
#include "host/files.h"

struct times {
	uint64_t count, enabled, running;
};

/* Opens a group of as many events as it will take, and gives their number. */
static int fill_group(struct perf_event_attr attr)
{
	int leader = open_in(attr, -1), size = 1, status;

	while ((status = open_in(attr, leader)) >= 0)
		size++;
	assert_int_equal(status, -EINVAL);
	return size;
}

static struct times read_after_work(int fd)
{
	struct times times;

	work(2);
	assert_int_equal(kernel_read(fd, &times, sizeof(times)), sizeof(times));
	return times;
}

static void assert_share(int fd, double share)
{
	struct times times = read_after_work(fd);

	assert_float_equal((double)times.running / (double)times.enabled, share, 0.001);
}

static void a_vm_has_software_events_only(void **state)
{
	boot("vm-no-pmu", NULL);
	assert_int_equal(try_open(ATTR(CYCLES)), -ENOENT);
	assert_int_equal(try_open(ATTR(RAW(0xc0))), -ENOENT);
	assert_int_equal(try_open(ATTR(CLOCK)), 0);
}

static void generic_events_follow_the_drivers_tables(void **state)
{
	boot("skylake-sp", NULL);
	assert_int_equal(try_open(ATTR(HARDWARE(PERF_COUNT_HW_STALLED_CYCLES_BACKEND))), -ENOENT);
	assert_int_equal(try_open(ATTR(HARDWARE(PERF_COUNT_HW_MAX))), -EINVAL);
	assert_int_equal(try_open(ATTR(CACHE(LL, READ))), 0);
	assert_int_equal(try_open(ATTR(CACHE(L1I, READ))), -ENOENT);
	assert_int_equal(try_open(ATTR(CACHE(L1I, WRITE))), -EINVAL);
	boot("zen4", NULL);
	assert_int_equal(try_open(ATTR(CACHE(LL, READ))), -ENOENT);
	boot("neoverse-v2", NULL);
	assert_int_equal(try_open(ATTR(HARDWARE(PERF_COUNT_HW_STALLED_CYCLES_BACKEND))), 0);
	assert_int_equal(try_open(ATTR(HARDWARE(PERF_COUNT_HW_REF_CPU_CYCLES))), -ENOENT);
}

static void a_group_must_fit_the_counters(void **state)
{
	boot("skylake-sp", NULL);
	assert_int_equal(fill_group(ATTR(BRANCHES)), 4);
	assert_int_equal(fill_group(ATTR(CYCLES)), 5);
	assert_int_equal(fill_group(ATTR(RAW(0x300))), 1);
	boot("alder-lake", NULL);
	assert_int_equal(fill_group(ATTR(BRANCHES)), 8);
	assert_int_equal(fill_group(ATTR(RAW(0x81d0))), 4);
	boot("zen4", NULL);
	assert_int_equal(fill_group(ATTR(CYCLES)), 6);
	boot("neoverse-v2", NULL);
	assert_int_equal(fill_group(ATTR(BRANCHES)), 6);
	assert_int_equal(fill_group(ATTR(CYCLES)), 7);
}

static void the_watchdog_starves_a_full_group(void **state)
{
	boot("zen4", NULL);
	fill_group(ATTR(BRANCHES, .read_format = TIMES));
	assert_int_equal(read_after_work(opened[0]).running, 0);
	boot("zen4", NO_WATCHDOG);
	fill_group(ATTR(BRANCHES, .read_format = TIMES));
	assert_share(opened[0], 1);
	/* On Intel it takes the fixed cycle counter, and leaves the general ones. */
	boot("skylake-sp", NULL);
	fill_group(ATTR(BRANCHES, .read_format = TIMES));
	assert_share(opened[0], 1);
}

static void too_many_events_take_turns(void **state)
{
	boot("neoverse-v2", NULL);
	for (int i = 0; i < 12; i++)
		open_in(ATTR(BRANCHES, .read_format = TIMES), -1);
	assert_share(opened[0], 0.5);
	assert_share(opened[11], 0.5);
}

static void a_pinned_event_without_a_counter_reads_as_empty(void **state)
{
	uint64_t count;

	boot("skylake-sp", NULL);
	for (int i = 0; i < 5; i++)
		assert_true(open_in(ATTR(BRANCHES, .pinned = 1), -1) >= 0);
	assert_int_equal(kernel_read(opened[3], &count, sizeof(count)), sizeof(count));
	assert_int_equal(kernel_read(opened[4], &count, sizeof(count)), 0);
}

static void counts_are_the_rate_times_the_time(void **state)
{
	uint64_t format = TIMES | PERF_FORMAT_GROUP | PERF_FORMAT_ID, words[7];

	boot("skylake-sp", NULL);

	int leader = open_in(ATTR(CYCLES, .read_format = format, .disabled = 1), -1);

	open_in(ATTR(HARDWARE(PERF_COUNT_HW_INSTRUCTIONS)), leader);
	kernel_ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
	for (int i = 0; i < 10; i++)
		read_after_work(open_in(ATTR(CLOCK, .read_format = TIMES), -1));
	kernel_ioctl(leader, PERF_EVENT_IOC_DISABLE, 0);
	assert_int_equal(kernel_read(leader, words, sizeof(words)), sizeof(words));
	assert_true(words[2] > 10 * NS_PER_MS);
	assert_float_equal((double)words[3] / (double)words[2], 3, 0.1);
	assert_float_equal((double)words[5] / (double)words[2], 6, 0.2);
}

static void precise_events_follow_each_vendor(void **state)
{
	boot("skylake-sp", NULL);
	assert_int_equal(try_open(ATTR(CYCLES, SAMPLED, .precise_ip = 3)), 0);
	assert_int_equal(try_open(ATTR(CYCLES, .precise_ip = 1)), -EINVAL);
	boot("zen4", NULL);
	assert_int_equal(try_open(ATTR(CYCLES, SAMPLED, .precise_ip = 3)), -EOPNOTSUPP);
	assert_int_equal(try_open(ATTR(CYCLES, SAMPLED, .precise_ip = 2)), 0);
	assert_int_equal(try_open(ATTR(CYCLES, SAMPLED, .precise_ip = 2, .exclude_kernel = 1)),
			 -EINVAL);
	assert_int_equal(try_open(ATTR(BRANCHES, SAMPLED, .precise_ip = 1)), -ENOENT);
	boot("neoverse-v2", NULL);
	assert_int_equal(try_open(ATTR(CYCLES, .precise_ip = 2)), 0);
}

static void hybrid_pmus_keep_to_their_own_cores(void **state)
{
	const uint64_t on_atom = UINT64_C(10) << PERF_PMU_TYPE_SHIFT;
	auto_vec struct ids big = { 0 };

	boot("alder-lake", NULL);
	assert_int_equal(host_read_ids(&big, HOST_SYS, "bus/event_source/devices/cpu_core/cpus"),
			 0);
	assert_int_equal(open_at(ATTR(HARDWARE(on_atom)), 0, big.at[0], -1), -ENOENT);

	int core = open_in(ATTR(CYCLES, .read_format = TIMES), -1);

	assert_int_equal(open_in(ATTR(HARDWARE(on_atom)), core), -EINVAL);
	assert_share(core, 0.75);
	assert_share(open_in(ATTR(HARDWARE(on_atom), .read_format = TIMES), -1), 0.25);
}

static void topdown_metrics_need_slots_as_leader(void **state)
{
	boot("alder-lake", NULL);
	assert_int_equal(try_open(ATTR(RAW(0x8000))), -EINVAL);
	assert_true(open_in(ATTR(RAW(0x8000)), open_in(ATTR(RAW(0x400)), -1)) >= 0);
}

static void without_smt_a_thread_has_all_counters(void **state)
{
	boot("skylake-sp", PART("no-smt"));
	assert_int_equal(fill_group(ATTR(BRANCHES)), 8);
	assert_int_equal(fill_group(ATTR(RAW(0x81d0))), 4);
}

static void a_group_holds_two_offcore_values(void **state)
{
	boot("sapphire-rapids", NULL);

	int leader = open_in(ATTR(RAW(0x12a), .config1 = 1), -1);

	assert_true(open_in(ATTR(RAW(0x12a), .config1 = 2), leader) >= 0);
	assert_true(open_in(ATTR(RAW(0x12a), .config1 = 1), leader) >= 0);
	assert_int_equal(open_in(ATTR(RAW(0x12a), .config1 = 3), leader), -EINVAL);
}

static void ivy_bridge_halves_its_counters_for_memory_events(void **state)
{
	boot("ivy-bridge", NULL);
	assert_int_equal(fill_group(ATTR(RAW(0x1d1), .read_format = TIMES)), 4);
	assert_share(opened[0], 0);
	boot("ivy-bridge", PART("no-smt"));
	fill_group(ATTR(RAW(0x1d1), .read_format = TIMES));
	assert_share(opened[0], 1);
}

static void the_other_thread_is_for_the_privileged(void **state)
{
	boot("skylake-sp", PART("unprivileged"));
	assert_int_equal(try_open(ATTR(RAW(0x20003c), .exclude_kernel = 1)), -EACCES);
}

static void golden_cove_samples_loads_behind_a_helper(void **state)
{
	struct perf_event_attr loads =
		ATTR(RAW(0x1cd), SAMPLED, .precise_ip = 2, .sample_type = PERF_SAMPLE_DATA_SRC);

	boot("sapphire-rapids", NULL);
	assert_int_equal(try_open(loads), -ENODATA);
	assert_true(open_in(loads, open_in(ATTR(RAW(0x8203)), -1)) >= 0);
}

static void uncore_events_follow_no_task(void **state)
{
	boot("kunpeng-920", NULL);
	assert_int_equal(try_open(ATTR(.type = 23, .config = 1)), -EINVAL);
	assert_int_equal(open_at(ATTR(.type = 23, .exclude_kernel = 1), -1, 0, -1), -EINVAL);
	assert_int_equal(open_at(ATTR(.type = 24), -1, 0, -1), -ENOENT);
}

static void linux_3_10_lacks_what_came_later(void **state)
{
	uint64_t id;

	boot("ivy-bridge", PART("linux-3.10"));
	assert_int_equal(kernel_perf_open(&ATTR(CLOCK), 0, -1, -1, PERF_FLAG_FD_CLOEXEC), -EINVAL);
	assert_int_equal(try_open(ATTR(CLOCK, .mmap2 = 1)), -EINVAL);
	assert_int_equal(try_open(ATTR(CLOCK, .inherit = 1, .read_format = PERF_FORMAT_GROUP)),
			 -EINVAL);
	assert_int_equal(
		kernel_ioctl(open_in(ATTR(CLOCK), -1), PERF_EVENT_IOC_ID, (unsigned long)&id),
		-ENOTTY);
}

static void paranoid_levels_bind_ordinary_users(void **state)
{
	boot("skylake-sp", PART("unprivileged"));
	assert_int_equal(try_open(ATTR(CYCLES)), -EACCES);
	assert_int_equal(try_open(ATTR(CYCLES, .exclude_kernel = 1)), 0);
	boot("skylake-sp", "{\"capabilities\": \"\", \"sysctl\": {\"perf_event_paranoid\": 1}}");
	assert_int_equal(try_open(ATTR(CYCLES)), 0);
	assert_int_equal(open_at(ATTR(CLOCK), -1, 0, -1), -EACCES);
	boot("skylake-sp", PART("debian"));
	assert_int_equal(try_open(ATTR(CLOCK, .exclude_kernel = 1)), -EACCES);
	/* CAP_PERFMON lifts the upstream levels, but not Debian's. */
	boot("skylake-sp", "{\"capabilities\": \"38\"}");
	assert_int_equal(try_open(ATTR(CYCLES)), 0);
	boot("skylake-sp", "{\"parts\": [\"debian\"], \"capabilities\": \"38\"}");
	assert_int_equal(try_open(ATTR(CYCLES)), -EACCES);
	boot("skylake-sp", PART("docker"));
	assert_int_equal(try_open(ATTR(CLOCK, .exclude_kernel = 1)), -EPERM);
}

static void an_old_kernel_refuses_newer_attributes(void **state)
{
	struct perf_event_attr larger = ATTR(CLOCK, .aux_sample_size = 4096);

	boot("skylake-sp", PART("linux-4.15"));
	assert_int_equal(try_open(ATTR(CLOCK, .context_switch = 1)), 0);
	assert_int_equal(try_open(ATTR(CLOCK, .build_id = 1)), -EINVAL);
	assert_int_equal(try_open(ATTR(CLOCK, .read_format = PERF_FORMAT_LOST)), -EINVAL);
	assert_int_equal(try_open(ATTR(CLOCK, .sample_type = PERF_SAMPLE_CGROUP)), -EINVAL);
	assert_int_equal(try_open(ATTR(HARDWARE(UINT64_C(4) << PERF_PMU_TYPE_SHIFT))), -EINVAL);
	assert_int_equal(kernel_perf_open(&larger, 0, -1, -1, 0), -E2BIG);
	assert_int_equal(larger.size, PERF_ATTR_SIZE_VER5);
}

static void the_sample_rate_has_a_limit(void **state)
{
	boot("vm-no-pmu", "{\"sysctl\": {\"perf_event_max_sample_rate\": 250}}");
	assert_int_equal(try_open(ATTR(CLOCK, .freq = 1, .sample_freq = 250)), 0);
	assert_int_equal(try_open(ATTR(CLOCK, .freq = 1, .sample_freq = 251)), -EINVAL);
}

static void the_tree_goes_with_its_machine(void **state)
{
	char first[4096];

	sim_boot("zen4", NULL);
	text_copy(first, sizeof(first), kernel_sysfs_root());
	assert_int_equal(access(first, F_OK), 0);
	sim_boot("zen4", NULL);
	assert_int_equal(access(first, F_OK), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_vm_has_software_events_only),
		cmocka_unit_test(generic_events_follow_the_drivers_tables),
		cmocka_unit_test(a_group_must_fit_the_counters),
		cmocka_unit_test(the_watchdog_starves_a_full_group),
		cmocka_unit_test(too_many_events_take_turns),
		cmocka_unit_test(a_pinned_event_without_a_counter_reads_as_empty),
		cmocka_unit_test(counts_are_the_rate_times_the_time),
		cmocka_unit_test(precise_events_follow_each_vendor),
		cmocka_unit_test(hybrid_pmus_keep_to_their_own_cores),
		cmocka_unit_test(topdown_metrics_need_slots_as_leader),
		cmocka_unit_test(without_smt_a_thread_has_all_counters),
		cmocka_unit_test(a_group_holds_two_offcore_values),
		cmocka_unit_test(ivy_bridge_halves_its_counters_for_memory_events),
		cmocka_unit_test(the_other_thread_is_for_the_privileged),
		cmocka_unit_test(golden_cove_samples_loads_behind_a_helper),
		cmocka_unit_test(uncore_events_follow_no_task),
		cmocka_unit_test(linux_3_10_lacks_what_came_later),
		cmocka_unit_test(paranoid_levels_bind_ordinary_users),
		cmocka_unit_test(an_old_kernel_refuses_newer_attributes),
		cmocka_unit_test(the_sample_rate_has_a_limit),
		cmocka_unit_test(the_tree_goes_with_its_machine),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
