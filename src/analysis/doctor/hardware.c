/* The checks of what the CPU offers: counters, precise samples and reads from user space. */
#include <math.h>
#include <sys/mman.h>

#include "analysis/doctor/checks.h"
#include "analysis/doctor/probe.h"
#include "base/error.h"
#include "capture/precise.h"
#include "event/trial.h"
#include "host/access.h"
#include "host/files.h"
#include "host/kernel.h"
#include "host/machine.h"

/* IBS wants a multiple of 16, and SPE of 256. */
#define PRECISE_PERIOD 65536

static const struct check counters_check = {
	"counters", "Hardware counters",
	"cycles, instructions, CPI, cache and branch misses; `tacho topdown`"
};
static const struct check precise_check = {
	"precise_sampling", "Precise sampling",
	"the exact instruction, data address, cache level and latency of a sample"
};
static const struct check user_reads_check = { "user_reads", "User-space reads",
					       "libtacho's reads without a system call" };
static const struct check watchdog_check = { "nmi_watchdog", "NMI watchdog",
					     "when off, one more counter for each CPU" };

static bool is_arm(void)
{
	return text_equal(machine_cpu().arch, "aarch64");
}

static void list_pmus(struct result *result, struct pmus *pmus, const struct names *names)
{
	struct table *table = result_table(result, "pmus");

	vec_for_each(name, names) {
		const struct pmu *pmu = pmus_find(pmus, *name);

		if (!pmu)
			continue;

		struct row *row = table_add_row(table);
		int counters = pmu->core ? trial_count_counters(pmu) : -ENOENT;

		row_set_text(row, "name", pmu->name);
		row_set_count(row, "type", pmu->type);
		row_set_flag(row, "core", pmu->core);
		if (counters > 0)
			row_set_integer(row, "counters", counters);
		else
			row_set_null(row, "counters");
	}
}

/* Some hypervisors show a PMU whose counters never move. */
static int try_counting(struct tacho_error *err)
{
	auto_probe struct probe probe = { 0 };
	int status = probe_open(&probe, &(struct probe_request){ "cycles:u" }, err);
	uint64_t cycles = 0;

	if (status < 0)
		return status;
	probe_switch(&probe, PERF_EVENT_IOC_ENABLE);
	vec_for_each(fd, &probe.fds)
		cycles += probe_read(*fd).raw;
	if (cycles)
		return 0;
	status = error_set(err, EBUSY, "the cycle counter opens, but counts nothing");
	error_remedy(err, "end other profilers; in a VM, ask whoever runs the host");
	return status;
}

static int check_counters(struct result *result, const struct pmu_list *cores,
			  struct tacho_error *err)
{
	const struct table *pmus = result_find_table(result, "pmus");
	int status = try_counting(err);
	const char *found = "";

	if (status < 0) {
		check_add(result, &counters_check, CHECK_MISSING, "not usable", err);
		return status;
	}
	vec_for_each(pmu, cores) {
		double count = row_number(table_find_row(pmus, "name", (*pmu)->name), "counters");

		found = result_printf(result, "%s%s%s on %s", found, *found ? ", " : "",
				      isnan(count) ? "some" :
						     result_printf(result, "%.0f general", count),
				      (*pmu)->name);
	}
	check_add(result, &counters_check, CHECK_OK, found, NULL);
	return 0;
}

static void check_precision(struct result *result, const struct pmu *core)
{
	struct probe_request request = { "cycles:ppu", PRECISE_PERIOD };
	bool present = pmu_capability(core, "max_precise") != 0;
	const char *facility = precise_facility();
	struct tacho_error err;

	if (text_equal(facility, "SPE")) {
		request.events = "arm_spe_0/load_filter=1/u";
		present = pmu_exists("arm_spe_0");
	} else if (text_equal(facility, "IBS")) {
		request.events = "ibs_op/cnt_ctl=0/";
		present = pmu_exists("ibs_op");
	}
	if ((present ? probe_try(&request, &err) : precise_explain_absence(&err)) < 0)
		check_add(result, &precise_check, CHECK_MISSING,
			  present ? result_printf(result, "%s, but refused", facility) : "none",
			  &err);
	else
		check_add(result, &precise_check, CHECK_OK, facility, NULL);
}

static bool page_allows_reads(const struct pmu *core)
{
	auto_probe struct probe probe = { 0 };
	size_t size = (size_t)getpagesize();
	char events[128] = "cycles:u";
	void *page;

	if (is_arm())
		snprintf(events, sizeof(events), "%s/cpu_cycles,rdpmc/u", core->name);
	if (probe_open(&probe, &(struct probe_request){ events }, NULL) < 0 ||
	    kernel_mmap(probe.fds.at[0], size, PROT_READ, 0, &page) < 0)
		return false;
	probe_switch(&probe, PERF_EVENT_IOC_ENABLE);

	bool allowed = ((const struct perf_event_mmap_page *)page)->cap_user_rdpmc;

	kernel_munmap(page, size);
	return allowed;
}

static void check_user_reads(struct result *result, const struct pmu *core)
{
	struct tacho_error err;
	int64_t rdpmc = -1;

	/* With the setting off, Arm's page still has the capability, but never names a counter. */
	if (access_setting("perf_user_access") != 0 && page_allows_reads(core)) {
		check_add(result, &user_reads_check, CHECK_OK, "allowed", NULL);
		return;
	}
	host_read_number(&rdpmc, HOST_SYS, "bus/event_source/devices/%s/rdpmc", core->name);
	if (access_setting("perf_user_access") == 0) {
		error_describe(&err, EPERM, "perf_user_access is 0");
		access_remedy_setting("perf_user_access", 1, &err);
	} else if (rdpmc == 0) {
		error_describe(&err, EPERM, "the rdpmc instruction is switched off");
		error_remedy(&err, "echo 1 | sudo tee /sys/bus/event_source/devices/%s/rdpmc",
			     core->name);
	} else {
		error_describe(&err, ENOTSUP, "this kernel does not offer them");
		error_remedy(&err, "boot Linux %s or later", is_arm() ? "5.17" : "3.12");
	}
	check_add(result, &user_reads_check, CHECK_LIMITED, "not allowed", &err);
}

static void check_watchdog(struct result *result)
{
	struct tacho_error err;

	if (access_setting("nmi_watchdog") <= 0) {
		check_add(result, &watchdog_check, CHECK_OK, "off", NULL);
		return;
	}
	error_describe(&err, EBUSY, "the kernel keeps a counter to detect hung CPUs");
	access_remedy_setting("nmi_watchdog", 0, &err);
	check_add(result, &watchdog_check, CHECK_LIMITED, "on", &err);
}

void check_hardware(struct result *result)
{
	auto_call(pmus_free) struct pmus pmus = { 0 };
	const struct pmu_list *cores = pmus_cores(&pmus);
	const struct names *names = pmus_names(&pmus);
	struct tacho_error err;

	if (!cores || !names)
		return;
	list_pmus(result, &pmus, names);
	if (!cores->len) {
		machine_explain_no_pmu(&err);
		check_add(result, &counters_check, CHECK_MISSING, "none", &err);
	}
	if (!cores->len || check_counters(result, cores, &err) < 0) {
		check_add(result, &precise_check, CHECK_MISSING, "needs hardware counters", NULL);
		check_add(result, &user_reads_check, CHECK_MISSING, "needs hardware counters",
			  NULL);
		return;
	}
	check_precision(result, cores->at[0]);
	check_user_reads(result, cores->at[0]);
	check_watchdog(result);
}
