/* The checks of permissions and limits. */
#include "analysis/doctor/checks.h"

#include <linux/capability.h>
#include <sys/resource.h>

#include "analysis/doctor/doctor.h"
#include "analysis/doctor/probe.h"
#include "base/error.h"
#include "base/figure.h"
#include "host/access.h"
#include "host/files.h"
#include "host/machine.h"

/* Below these, tacho's own defaults no longer fit. The second is the kernel's default. */
#define USEFUL_SAMPLE_RATE 4000
#define USEFUL_MLOCK_KB 516
#define DESCRIPTORS_PER_CPU 256

void check_add(struct result *result, const struct check *check, enum check_status status,
	       const char *found, const struct tacho_error *why)
{
	static const char *const statuses[] = { "ok", "limited", "missing" };
	struct row *row = table_add_row(result_table(result, "checks"));

	row_set_text(row, "name", check->name);
	row_set_text(row, "title", check->title);
	row_set_text(row, "status", statuses[status]);
	row_set_text(row, "found", found);
	row_set_text(row, "enables", check->enables);
	row_set_text(row, "cause", why ? why->message : NULL);
	row_set_text(row, "remedy", why && why->remedy[0] ? why->remedy : NULL);
}

static bool check_permission(struct result *result, const struct check *check,
			     const struct probe_request *request, const char *detail)
{
	struct tacho_error err;
	bool allowed = probe_try(request, &err) == 0;

	check_add(result, check, allowed ? CHECK_OK : CHECK_MISSING,
		  result_printf(result, "%s%s", allowed ? "allowed" : "denied", detail),
		  allowed ? NULL : &err);
	return allowed;
}

static void check_permissions(struct result *result)
{
	static const struct check events = { "perf_events", "Perf events",
					     "counting and sampling your own programs" };
	static const struct check kernel = { "kernel", "Kernel mode",
					     "counts and samples of system calls and page faults" };
	static const struct check system = { "system_wide", "Whole CPUs",
					     "-a, -C and -G; memory-controller counts" };
	int paranoid = access_setting("perf_event_paranoid");

	check_permission(result, &events, &(struct probe_request){ "task-clock:u" },
			 paranoid == SETTING_ABSENT ?
				 "" :
				 result_printf(result, " (perf_event_paranoid is %d)", paranoid));
	check_permission(result, &kernel, &(struct probe_request){ "task-clock:uk" }, "");
	check_permission(result, &system,
			 &(struct probe_request){ "cpu-clock:u", .whole_cpu = true }, "");
}

static void check_attaching(struct result *result)
{
	static const struct check check = { "attach", "Attaching",
					    "what the threads of `diagnose -p` wait for" };
	int scope = access_setting("yama/ptrace_scope");
	struct tacho_error err;

	if (scope <= 0 || (scope < YAMA_NOBODY && access_capable(CAP_SYS_PTRACE))) {
		check_add(result, &check, CHECK_OK, "allowed", NULL);
		return;
	}
	access_explain_ptrace(getpid(), &err);
	check_add(result, &check, CHECK_LIMITED, "restricted by Yama", &err);
}

static void check_kernel_symbols(struct result *result)
{
	static const struct check check = { "kernel_symbols", "Kernel symbols",
					    "the names of kernel functions in profiles" };
	int restricted = access_setting("kptr_restrict");
	struct tacho_error err;
	char start[4096];

	/* Hidden addresses read as zeroes, and those of code start with a high digit. */
	if (host_read(start, sizeof(start), HOST_PROC, "kallsyms") <= 0) {
		error_describe(&err, ENOENT, "/proc/kallsyms is missing or empty");
		error_remedy(&err, "boot a kernel built with CONFIG_KALLSYMS=y");
	} else if (!strstr(start, "0000000000000000 T") && !strstr(start, "0000000000000000 t") &&
		   restricted < 2) {
		check_add(result, &check, CHECK_OK, "readable", NULL);
		return;
	} else if (restricted > 0) {
		error_describe(&err, EPERM, "kptr_restrict is %d", restricted);
		access_remedy_setting("kptr_restrict", 0, &err);
	} else {
		error_describe(&err, EPERM, "ordinary users see them at perf_event_paranoid 1");
		access_remedy_setting("perf_event_paranoid", ACCESS_KERNEL, &err);
	}
	check_add(result, &check, CHECK_MISSING, "hidden", &err);
}

static void check_sample_rate(struct result *result)
{
	static const struct check check = { "sample_rate", "Sample rate",
					    "enough samples of a short run" };
	int rate = access_setting("perf_event_max_sample_rate");
	bool low = rate < USEFUL_SAMPLE_RATE;
	struct tacho_error err;

	if (rate == SETTING_ABSENT)
		return;
	error_describe(&err, ERANGE, "the kernel lowers it whenever sampling takes too long");
	access_remedy_setting("perf_event_max_sample_rate", 100000, &err);
	check_add(result, &check, low ? CHECK_LIMITED : CHECK_OK,
		  result_printf(result, "up to %s Hz", figure_count(rate).text), low ? &err : NULL);
}

static void check_ring_memory(struct result *result)
{
	static const struct check check = { "ring_memory", "Sample buffers",
					    "recording call stacks without losing samples" };
	int kb = access_setting("perf_event_mlock_kb");
	bool low = kb < USEFUL_MLOCK_KB;
	struct tacho_error err;

	if (kb == SETTING_ABSENT)
		return;
	if (access_capable(CAP_IPC_LOCK) || access_setting("perf_event_paranoid") < 0) {
		check_add(result, &check, CHECK_OK, "unlimited", NULL);
		return;
	}
	error_describe(&err, ERANGE, "perf_event_mlock_kb is %d", kb);
	access_remedy_setting("perf_event_mlock_kb", 4096, &err);
	check_add(result, &check, low ? CHECK_LIMITED : CHECK_OK,
		  result_printf(result, "%s for each CPU", figure_bytes(kb * 1024.0).text),
		  low ? &err : NULL);
}

/* tacho raises its soft limit itself, so the hard one decides. */
static void check_descriptors(struct result *result)
{
	static const struct check check = { "open_files", "Open files",
					    "many events on every CPU or thread at once" };
	auto_vec struct ids cpus = { 0 };
	struct rlimit limit = { 0 };
	struct tacho_error err;

	machine_online_cpus(&cpus, NULL);
	getrlimit(RLIMIT_NOFILE, &limit);

	size_t wanted = cpus.len * DESCRIPTORS_PER_CPU;
	bool low = limit.rlim_max < wanted;

	error_describe(&err, EMFILE, "each event takes a descriptor on each of the %zu CPUs",
		       cpus.len);
	error_remedy(&err, "sudo prlimit --nofile=%zu --pid $$", wanted);
	check_add(result, &check, low ? CHECK_LIMITED : CHECK_OK,
		  result_printf(result, "up to %s", figure_count((double)limit.rlim_max).text),
		  low ? &err : NULL);
}

void doctor_examine(struct result *result)
{
	check_permissions(result);
	check_hardware(result);
	check_attaching(result);
	check_kernel_symbols(result);
	check_sample_rate(result);
	check_ring_memory(result);
	check_descriptors(result);
}
