/* The constants of formulas: the user's, then the model's, then what this machine says. */
#include <math.h>
#include <strings.h>

#include "base/error.h"
#include "event/formula/formula.h"
#include "event/tables/handle.h"
#include "host/files.h"
#include "host/kernel.h"
#include "host/machine.h"

#define TOPOLOGY "devices/system/cpu/cpu%d/topology/%s"
#define CPUID_TSC 0x15

/* The tables' other names for a constant. */
static const char *usual_name(const char *name)
{
	static const char *const synonyms[][2] = {
		{ "hyperthreading_on", "smt_on" },
		{ "system_tsc_freq", "tsc_hz" },
		{ "socket_count", "num_packages" },
		{ "num_cpus_online", "num_cpus" },
		{ "system.sockets[0].cpus.count * system.socket_count", "num_cpus" },
		{ "chas_per_socket", "uncore_cha" },
	};

	name += *name == '#';
	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++)
		if (strcasecmp(name, synonyms[i][0]) == 0)
			return synonyms[i][1];
	return name;
}

static double given(const struct tables *tables, const char *name)
{
	vec_for_each(constant, &tables->constants)
		if (strcasecmp(constant->name, name) == 0)
			return constant->value;
	return NAN;
}

static int add_given(struct tables *tables, const char *text, struct tacho_error *err)
{
	const char *equals = strchr(text, '='), *end = NULL;
	double value = equals ? formula_read_number(equals + 1, &end) : NAN;

	if (!isfinite(value) || equals == text || end == equals + 1 || *end) {
		error_describe(err, EINVAL, "the constant '%s' is not NAME=NUMBER", text);
		error_remedy(err, "write it like slots=8 or tsc_hz=2.4e9");
		return -EINVAL;
	}

	const char *name = arena_copy(&tables->arena, text, equals - text);

	if (!name || vec_push(&tables->constants, (struct constant){ usual_name(name), value }) < 0)
		return error_no_memory(err);
	return 0;
}

static bool machine_has_smt(void)
{
	auto_vec struct ids siblings = { 0 };
	int64_t active;

	if (host_read_number(&active, HOST_SYS, "devices/system/cpu/smt/active") == 0)
		return active;
	host_read_ids(&siblings, HOST_SYS, TOPOLOGY, 0, "thread_siblings_list");
	return siblings.len > 1;
}

int constants_set(struct tables *tables, const struct tables_options *options,
		  struct tacho_error *err)
{
	/* Backwards, so that the last one given wins. */
	for (size_t i = options->constants.len; i-- > 0;) {
		int status = add_given(tables, options->constants.at[i], err);

		if (status < 0)
			return status;
	}
	tables->options.no_perf_metrics |= given(tables, "perf_metrics") == 0;
	if (options->smt != TABLES_SMT_AUTO)
		tables->smt = options->smt == TABLES_SMT_ON;
	else if (!isnan(given(tables, "smt_on")))
		tables->smt = given(tables, "smt_on") != 0;
	else
		tables->smt = !tables->foreign && machine_has_smt();
	return 0;
}

/* How many values the file @part of the CPUs' topology has, package by package; NULL for CPUs. */
static double count_topology(const char *part)
{
	auto_vec struct ids cpus = { 0 };
	auto_call(map_free) struct map seen = { 0 };

	machine_online_cpus(&cpus, NULL);
	vec_for_each(cpu, &cpus) {
		int64_t package = 0, id = part ? 0 : *cpu;

		if (part) {
			host_read_number(&package, HOST_SYS, TOPOLOGY, *cpu, "physical_package_id");
			host_read_number(&id, HOST_SYS, TOPOLOGY, *cpu, part);
		}
		map_put(&seen, (uint64_t)package << 32 | (uint32_t)id);
	}
	return seen.len ? (double)seen.len : NAN;
}

/* CPUID has the crystal's rate and a ratio since Skylake; before that the CPU's name has it. */
static double tsc_rate(void)
{
	uint32_t highest[4], tsc[4];

	if (kernel_cpuid(0, 0, highest) && highest[0] >= CPUID_TSC &&
	    kernel_cpuid(CPUID_TSC, 0, tsc) && tsc[0] && tsc[1] && tsc[2])
		return (double)tsc[2] * tsc[1] / tsc[0];

	struct cpu_identity cpu = machine_cpu();
	const char *at = strchr(cpu.name, '@'), *unit = NULL;
	double rate = at ? formula_read_number(at + 1, &unit) : 0;

	return unit && rate > 0 && text_after(unit, "GHz") ? rate * 1e9 : NAN;
}

static double count_pmus(struct tables *tables, const char *family)
{
	auto_vec struct pmu_list pmus = { 0 };

	pmus_match(&tables->pmus, family, &pmus);
	return pmus.len ? (double)pmus.len : NAN;
}

static double of_this_machine(struct tables *tables, const char *name)
{
	if (strcasecmp(name, "num_cpus") == 0)
		return count_topology(NULL);
	if (strcasecmp(name, "num_cores") == 0)
		return count_topology("core_id");
	if (strcasecmp(name, "num_dies") == 0)
		return count_topology("die_id");
	if (strcasecmp(name, "num_packages") == 0)
		return count_topology("physical_package_id");
	if (strcasecmp(name, "tsc_hz") == 0)
		return tsc_rate();
	return text_after(name, "uncore_") ? count_pmus(tables, name) : NAN;
}

static double plain(struct tables *tables, const char *name)
{
	double value = given(tables, name);

	return isnan(value) && !tables->foreign ? of_this_machine(tables, name) : value;
}

static double derived(struct tables *tables, const char *name)
{
	const struct tables_options *options = &tables->options;

	if (strcasecmp(name, "smt_on") == 0)
		return tables->smt;
	if (strcasecmp(name, "threads_per_core") == 0)
		return 1 + tables->smt;
	if (strcasecmp(name, "any_thread") == 0)
		return !options->no_any_thread;
	if (strcasecmp(name, "core_wide") == 0)
		return !tables->smt || !(options->threads_apart || options->no_any_thread);
	if (strcasecmp(name, "cores_per_socket") == 0)
		return plain(tables, "num_cores") / plain(tables, "num_packages");
	if (strcasecmp(name, "logical_cpus_counted") == 0 && options->cpus_counted)
		return (double)options->cpus_counted;
	if (strcasecmp(name, "logical_cpus_counted") == 0)
		return options->threads_apart ? 1 : plain(tables, "num_cpus");
	if (strcasecmp(name, "has_pmem") == 0) {
		auto_closedir DIR *module =
			tables->foreign ? NULL : host_open_dir(HOST_SYS, "bus/nd/devices/nmem0");

		return module != NULL;
	}
	return NAN;
}

double constants_find(struct tables *tables, const char *name, const char **option)
{
	*option = usual_name(name);

	double value = plain(tables, *option);

	return isnan(value) ? derived(tables, *option) : value;
}

double constants_instances(struct tables *tables, const struct table_event *event,
			   const char **option)
{
	if (event->core || !event->pmu)
		return 1;
	*option = event->pmu;

	double value = given(tables, event->pmu);

	return isnan(value) && !tables->foreign ? count_pmus(tables, event->pmu) : value;
}
