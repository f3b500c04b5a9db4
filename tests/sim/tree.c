/* The machine's sysfs and procfs, written to a temporary directory. */
#include <ftw.h>
#include <inttypes.h>
#include <stdarg.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "model.h"

#define PMU_DIRECTORY "sys/bus/event_source/devices"
#define CPU_DIRECTORY "sys/devices/system/cpu"

struct path {
	char text[PATH_MAX];
};

PRINTF_LIKE(2, 3)
static struct path under(const char *directory, const char *format, ...)
{
	struct path path;
	size_t used = (size_t)snprintf(path.text, sizeof(path.text), "%.2000s/", directory);
	va_list args;

	va_start(args, format);
	vsnprintf(path.text + used, sizeof(path.text) - used, format, args);
	va_end(args);
	return path;
}

static void make_parents(struct path path)
{
	for (char *slash = strchr(path.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path.text, 0755);
		*slash = '/';
	}
}

static FILE *create(struct path path)
{
	make_parents(path);

	FILE *file = fopen(path.text, "we");

	if (!file)
		sim_fail("cannot create %s", path.text);
	return file;
}

PRINTF_LIKE(2, 3)
static void write_line(struct path path, const char *format, ...)
{
	auto_fclose FILE *file = create(path);
	va_list args;

	va_start(args, format);
	vfprintf(file, format, args);
	va_end(args);
	fputc('\n', file);
}

static void write_ids(struct path path, const int *ids, size_t count)
{
	auto_fclose FILE *file = create(path);

	for (size_t first = 0, last = 0; first < count; first = ++last) {
		while (last + 1 < count && ids[last + 1] == ids[last] + 1)
			last++;
		fprintf(file, "%s%d", first ? "," : "", ids[first]);
		if (last > first)
			fprintf(file, "-%d", ids[last]);
	}
	fputc('\n', file);
}

/* An object becomes a directory, and any other value a file. */
static void write_value(struct path path, struct json_object *value)
{
	if (json_object_is_type(value, json_type_object)) {
		json_object_object_foreach(value, name, child)
			write_value(under(path.text, "%s", name), child);
	} else if (value) {
		write_line(path, "%s", json_object_get_string(value));
	}
}

static size_t cpus_per_socket(const struct sim_machine *machine)
{
	return machine->cpus.len / (size_t)max_of(description_number(machine->facts, "sockets"), 1);
}

static void write_topology(const struct sim_machine *machine)
{
	const struct ids *cpus = &machine->cpus;
	size_t threads = (size_t)max_of(description_number(machine->facts, "threads_per_core"), 1);
	struct path top = under(machine->root, CPU_DIRECTORY);

	write_ids(under(top.text, "online"), cpus->at, cpus->len);
	write_ids(under(top.text, "possible"), cpus->at, cpus->len);
	write_ids(under(top.text, "../node/node0/cpulist"), cpus->at, cpus->len);
	write_line(under(top.text, "../node/online"), "0");
	write_line(under(top.text, "smt/active"), "%d", threads > 1);
	for (size_t i = 0; i < cpus->len; i++) {
		struct path cpu = under(top.text, "cpu%d", cpus->at[i]);
		size_t first = i - i % threads;

		write_line(under(cpu.text, "topology/physical_package_id"), "%zu",
			   i / cpus_per_socket(machine));
		write_line(under(cpu.text, "cache/index0/coherency_line_size"), "64");
		write_line(under(cpu.text, "topology/core_id"), "%zu",
			   i % cpus_per_socket(machine) / threads);
		write_ids(under(cpu.text, "topology/thread_siblings_list"), &cpus->at[first],
			  min_of(threads, cpus->len - first));
		write_value(under(cpu.text, "regs/identification/midr_el1"),
			    description_find(machine->facts, "midr"));
	}
}

static void write_pmu(const struct sim_machine *machine, const struct sim_pmu *pmu)
{
	struct path top = under(machine->root, PMU_DIRECTORY "/%s", pmu->name);
	const char *cpus_file = description_text(pmu->facts, "cpus_file");
	size_t step = has_driver(pmu, "uncore") ? cpus_per_socket(machine) : 1;
	auto_vec struct ids listed = { 0 };

	write_line(under(top.text, "type"), "%u", pmu->type);
	write_value(top, description_find(pmu->facts, "sysfs"));
	for (size_t i = 0; i < pmu->cpus.len; i += step)
		if (vec_push(&listed, pmu->cpus.at[i]) < 0)
			sim_fail("out of memory");
	if (*cpus_file)
		write_ids(under(top.text, "%s", cpus_file), listed.at, listed.len);
}

static void write_standing(const struct sim_machine *machine)
{
	write_line(under(machine->root, "proc/self/status"),
		   "CapEff:\t%016" PRIx64 "\nSeccomp:\t%d",
		   description_bits(machine->facts, "capabilities"),
		   description_number(machine->facts, "seccomp_errno") ? 2 : 0);
}

static void link_host_files(const struct sim_machine *machine)
{
	struct json_object *names = description_find(machine->facts, "host_files");

	for (size_t i = 0; i < description_length(names); i++) {
		const char *name = json_object_get_string(json_object_array_get_idx(names, i));
		struct path link = under(machine->root, "%s", name);

		make_parents(link);
		/* Links come last, and yield to the description, so nothing is written through one.
		 */
		if (symlink(under("", "%s", name).text, link.text) < 0 && errno != EEXIST)
			sim_fail("cannot create %s", link.text);
	}
}

void tree_create(struct sim_machine *machine)
{
	text_copy(machine->root, sizeof(machine->root),
		  under(getenv("TMPDIR") ?: P_tmpdir, "tacho-sim-XXXXXX").text);
	if (!mkdtemp(machine->root))
		sim_fail("cannot create %s", machine->root);
	write_topology(machine);
	vec_for_each(pmu, &machine->pmus)
		write_pmu(machine, pmu);
	write_standing(machine);
	write_value(under(machine->root, "proc/sys/kernel"),
		    description_find(machine->facts, "sysctl"));
	write_value(under(machine->root, "."), description_find(machine->facts, "files"));
	link_host_files(machine);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	return remove(path);
}

void tree_remove(const struct sim_machine *machine)
{
	nftw(machine->root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
