#include "capture/precise.h"

#include <inttypes.h>

#include "base/error.h"
#include "event/open.h"
#include "host/machine.h"
#include "host/pmu.h"

#define SPE_PMU "arm_spe_0"
#define SPE_BUFFER_SIZE (1 << 20)

#define TRIAL_PERIOD 65536
#define LIGHT_FREQUENCY 997
#define LIGHT_SPE_PERIOD (1 << 18)

static const struct event_place own_task = { .cpu = -1, .group_fd = -1 };

static void PRINTF_LIKE(2, 3) add_events(struct precise_plan *plan, const char *format, ...)
{
	size_t length = strlen(plan->events);
	va_list args;

	if (length && length + 1 < sizeof(plan->events))
		plan->events[length++] = ',';
	va_start(args, format);
	vsnprintf(plan->events + length, sizeof(plan->events) - length, format, args);
	va_end(args);
}

static void plan_spe(struct precise_plan *plan, const struct pmu *pmu,
		     const struct precise_options *options)
{
	int64_t least = pmu_capability(pmu, "min_interval");

	plan->hardware = "SPE";
	add_events(plan, SPE_PMU "/ts_enable=1,jitter=1,load_filter=1,store_filter=1/");
	plan->request.frequency = 0;
	plan->request.period =
		max_of(options->period ?: options->spe_period, least > 0 ? (uint64_t)least : 1);
	/* perf adds events of its own to a trace that it reads, and must tell them apart. */
	plan->request.sample_type = PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
	plan->request.switches = true;
	plan->request.aux_size = SPE_BUFFER_SIZE;
}

static void plan_pebs(struct precise_plan *plan, const struct pmu *pmu, uint64_t latency)
{
	struct pmu_event event;
	const char *name = pmu->name;

	if (pmu_capability(pmu, "max_precise") == 0 ||
	    pmu_find_event(name, "mem-loads", &event) < 0)
		return;
	plan->hardware = "PEBS";
	/* Golden Cove gives a load's data source only in a group that this event leads. */
	if (pmu_find_event(name, "mem-loads-aux", &event) == 0)
		add_events(plan, "{%s/mem-loads-aux/,%s/mem-loads,ldlat=%" PRIu64 "/P}", name, name,
			   latency);
	else
		add_events(plan, "%s/mem-loads,ldlat=%" PRIu64 "/P", name, latency);
	if (pmu_find_event(name, "mem-stores", &event) == 0)
		add_events(plan, "%s/mem-stores/P", name);
}

/*
 * An older driver takes the request, and leaves the address and the source of each sample empty.
 * Where a distribution has brought the new one back, IBS can also follow a task.
 */
static bool ibs_tells_of_data(const struct pmu *pmu)
{
	struct event event = event_of_type(pmu->type, 0);

	event.pmu = pmu;
	event.attr.sample_period = TRIAL_PERIOD;
	return machine_kernel_since(6, 1) || event_try(event, &own_task) != -EINVAL;
}

static int plan_ibs(struct precise_plan *plan, const struct pmu *pmu, struct tacho_error *err)
{
	plan->hardware = "IBS";
	add_events(plan, "%s//", pmu->name);
	if (ibs_tells_of_data(pmu))
		return 0;
	error_describe(err, ENOENT, "IBS tells of data accesses only since Linux 6.1");
	error_remedy(err, "boot a newer kernel");
	return -ENOENT;
}

const char *precise_facility(void)
{
	struct cpu_identity cpu = machine_cpu();

	if (text_equal(cpu.arch, "aarch64"))
		return "SPE";
	return text_after(cpu.id, "GenuineIntel") ? "PEBS" : "IBS";
}

int precise_explain_absence(struct tacho_error *err)
{
	const char *facility = precise_facility(), *hypervisor = machine_hypervisor();

	if (hypervisor) {
		error_describe(err, ENOENT, "this VM (%s) does not expose %s", hypervisor,
			       facility);
		error_remedy(err, "measure on bare metal");
		return -ENOENT;
	}
	error_describe(err, ENOENT, "the kernel found no %s", facility);
	if (text_equal(facility, "SPE"))
		error_remedy(err, "sudo modprobe arm_spe_pmu; the firmware must enable SPE, and "
				  "some CPUs need the boot option kpti=off");
	else
		error_remedy(err, "`sudo dmesg | grep -i %s` says why; the firmware may disable it",
			     facility);
	return -ENOENT;
}

static int explain_no_plan(const struct pmu_list *cores, struct tacho_error *err)
{
	if (!cores->len)
		return machine_explain_no_pmu(err);
	if (pmu_capability(cores->at[0], "max_precise") > 0)
		return error_set(err, ENOENT, "this CPU's PEBS does not tell of data accesses");
	return precise_explain_absence(err);
}

int precise_plan(struct precise_plan *plan, const struct precise_options *options,
		 struct tacho_error *err)
{
	auto_call(pmus_free) struct pmus pmus = { 0 };
	const struct pmu_list *cores = pmus_cores(&pmus);
	const struct pmu *spe = pmus_find(&pmus, SPE_PMU), *ibs = pmus_find(&pmus, "ibs_op");

	if (!cores)
		return error_no_memory(err);
	*plan = (struct precise_plan){
		.request = { .events = plan->events,
			     .frequency = options->period ? 0 : options->frequency,
			     .period = options->period,
			     .sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC |
					    PERF_SAMPLE_WEIGHT | PERF_SAMPLE_CPU,
			     .data_maps = true },
	};
	if (spe) {
		plan_spe(plan, spe, options);
	} else if (ibs) {
		return plan_ibs(plan, ibs, err);
	} else {
		vec_for_each(core, cores)
			plan_pebs(plan, *core, options->least_latency ?: PRECISE_LEAST_LATENCY);
	}
	return plan->hardware ? 0 : explain_no_plan(cores, err);
}

/* Where they are denied, a capture falls back on ptrace and leaves the other events idle. */
static bool perf_events_work(void)
{
	return event_try(event_of_type(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK), &own_task) ==
	       0;
}

bool precise_plan_beside_time(struct precise_plan *plan)
{
	struct precise_options options = { LIGHT_FREQUENCY, .spe_period = LIGHT_SPE_PERIOD };

	return precise_plan(plan, &options, NULL) == 0 && perf_events_work();
}
