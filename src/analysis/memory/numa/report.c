/* The tables of NUMA traffic, and the advice that follows from them. */
#include "analysis/memory/numa/numa.h"
#include "base/figure.h"

#define REGION_LIMIT 10

#define LEAST_FINDING_SAMPLES 20
#define LEAST_REMOTE_PERCENT 20
#define MOSTLY_PERCENT 80
#define MOST_UNPLACED_PERCENT 10

enum side {
	CPU_SIDE,
	MEMORY_SIDE,
};

/* A node's part in some traffic. */
struct share {
	int node;
	double percent;
};

static uint64_t samples_of(const struct traffic *traffic, enum side side, int node)
{
	uint64_t samples = 0;

	map_for_each(cell, &traffic->cells)
		if ((side == CPU_SIDE ? cell->key / NODE_LIMIT : cell->key % NODE_LIMIT) ==
		    (uint64_t)node)
			samples += cell->number;
	return samples;
}

static struct share main_node(const struct numa *numa, const struct traffic *traffic,
			      enum side side)
{
	struct share best = { NODE_UNKNOWN };

	vec_for_each(node, &numa->study->nodes.all) {
		double percent = percent_of((double)samples_of(traffic, side, node->number),
					    (double)traffic->samples);

		if (percent > best.percent)
			best = (struct share){ node->number, percent };
	}
	return best;
}

static double remote_percent(const struct traffic *traffic)
{
	return percent_of((double)traffic->remote, (double)traffic->samples);
}

static void add_nodes(const struct numa *numa, struct result *result)
{
	const struct traffic *traffic = &numa->traffic;

	vec_for_each(from, &numa->study->nodes.all) {
		struct row *row = table_add_row(result_table(result, "numa_nodes"));
		uint64_t served = samples_of(traffic, MEMORY_SIDE, from->number);

		row_set_integer(row, "node", from->number);
		row_set_text(row, "cpus", from->cpus);
		row_set_count(row, "issued_samples", samples_of(traffic, CPU_SIDE, from->number));
		row_set_count(row, "served_samples", served);
		row_set_real(row, "served_percent",
			     percent_of((double)served, (double)traffic->samples));
		vec_for_each(to, &numa->study->nodes.all) {
			const struct map_entry *cell =
				map_find(&traffic->cells, traffic_cell(from->number, to->number));
			uint64_t samples = cell ? cell->number : 0;

			row = from->cpus[0] ? table_add_row(result_table(result, "numa_matrix")) :
					      NULL;
			row_set_integer(row, "cpu_node", from->number);
			row_set_integer(row, "memory_node", to->number);
			row_set_count(row, "samples", samples);
			row_set_real(row, "percent",
				     percent_of((double)samples, (double)traffic->samples));
		}
	}
}

static void set_traffic(const struct numa *numa, const struct traffic *traffic, struct row *row)
{
	row_set_count(row, "samples", traffic->samples);
	row_set_count(row, "remote_samples", traffic->remote);
	row_set_real(row, "remote_percent", remote_percent(traffic));
	row_set_node(row, "cpu_node", main_node(numa, traffic, CPU_SIDE).node);
	row_set_node(row, "memory_node", main_node(numa, traffic, MEMORY_SIDE).node);
}

/* Of processes or regions, whose traffic comes first in them. */
struct ranking VEC_OF(const void *);

static int compare_traffic(const void *left, const void *right)
{
	const struct traffic *a = *(const void *const *)left, *b = *(const void *const *)right;

	return compare_numbers(b->remote, a->remote) ?: compare_numbers(b->samples, a->samples);
}

static int rank(const struct map *map, size_t limit, struct ranking *ranking)
{
	map_for_each(entry, map)
		if (vec_push(ranking, entry->pointer) < 0)
			return -ENOMEM;
	vec_sort(ranking, compare_traffic);
	ranking->len = min_of(ranking->len, limit);
	return 0;
}

static void add_region(const struct numa *numa, const struct numa_region *hot, struct table *table)
{
	const struct area *area = hot->sighting.area;
	struct code_place place = study_place(numa->study, hot->sighting.site);
	struct row *row = table_add_row(table);
	struct data_object object = { 0 };
	bool global = study_find_global(numa->study, &hot->sighting, &object);

	if (!global && !study_find_object(numa->study, &hot->sighting, &object))
		object.name = NULL;
	row_set_text(row, "name", global ? object.name : area->name);
	row_set_text(row, "object", object.name);
	if (global || area->end) {
		row_set_address(row, "address",
				global ? hot->sighting.address - object.offset : area->start);
		row_set_count(row, "bytes", global ? object.size : area->end - area->start);
	}
	set_traffic(numa, &hot->traffic, row);
	row_set_place(row, &place);
}

/* What follows numactl's options: the command itself if tacho ran it. */
static const char *command_of(const struct result *result)
{
	const struct row *run = row_find_child(result_top(result), "run");

	return (row_flag(run, "launched") ? row_text(run, "target") : NULL) ?: "COMMAND";
}

static const char *advise(const struct numa *numa, const struct numa_process *process,
			  struct result *result)
{
	struct share cpu = main_node(numa, &process->traffic, CPU_SIDE);
	struct share memory = main_node(numa, &process->traffic, MEMORY_SIDE);
	const struct node *home = nodes_find(&numa->study->nodes, memory.node);
	bool running = !row_flag(row_find_child(result_top(result), "run"), "launched");

	if (cpu.percent < MOSTLY_PERCENT)
		return result_printf(
			result,
			"Its threads run on several nodes. Pin them, and let each be the "
			"first to touch its own data; or spread the pages: numactl "
			"--interleave=all %s",
			command_of(result));
	if (!running)
		return result_printf(result,
				     "Keep its threads and memory on one node: numactl "
				     "--cpunodebind=%d --membind=%d %s",
				     cpu.node, cpu.node, command_of(result));
	if (memory.percent >= MOSTLY_PERCENT && home && home->cpus[0])
		return result_printf(result,
				     "Move its threads to its memory: taskset -a -cp %s %d; or its "
				     "memory to them: migratepages %d %d %d",
				     home->cpus, process->thread->pid, process->thread->pid,
				     memory.node, cpu.node);
	return result_printf(result, "Move its memory to its threads: migratepages %d all %d",
			     process->thread->pid, cpu.node);
}

/* In percent of the time where that was sampled, and else of the accesses. */
static double cost_of(const struct numa *numa, uint64_t samples)
{
	const struct access_source *source = &numa->study->source;
	double share = percent_of((double)samples, (double)source->accesses);
	uint64_t stalled = source->time.stalls[STALL_FOUND] + source->time.stalls[STALL_OPAQUE] +
			   source->time.stalls[STALL_OVERWRITTEN];

	return source->time.all ? share * (double)stalled / (double)source->time.all : share;
}

static void find_remote(const struct numa *numa, const struct numa_process *process,
			const struct row *region, struct result *result)
{
	const struct traffic *traffic = &process->traffic;
	double line = row_number(region, "line");
	struct code_place place = { row_text(region, "symbol"), row_text(region, "dso"),
				    row_text(region, "file"), line > 0 ? (unsigned int)line : 0 };
	double cost = cost_of(numa, traffic->remote);

	if (traffic->remote < LEAST_FINDING_SAMPLES || cost < LEAST_FINDING_PERCENT ||
	    remote_percent(traffic) < LEAST_REMOTE_PERCENT)
		return;

	const char *summary = result_printf(
		result,
		"%s of the accesses of %s (%d) go to another node's memory, most of all to %s on "
		"node %.0f, in %s.",
		figure_percent(remote_percent(traffic)).text, process->thread->name,
		process->thread->pid, row_text(region, "name") ?: "an unknown region",
		row_number(region, "memory_node"), place_in_words(result, &place));

	row_set_integer(
		result_add_finding(result, &(struct finding){ "numa-remote", summary,
							      advise(numa, process, result), cost,
							      QUALITY_ESTIMATED, place.symbol,
							      place.file, place.line }),
		"pid", process->thread->pid);
}

/* One node's memory serves the CPUs of several, so it alone limits the bandwidth. */
static void find_imbalance(const struct numa *numa, struct result *result)
{
	const struct traffic *traffic = &numa->traffic;
	struct share cpu = main_node(numa, traffic, CPU_SIDE);
	struct share memory = main_node(numa, traffic, MEMORY_SIDE);
	double cost = cost_of(numa, traffic->remote);

	if (traffic->remote < LEAST_FINDING_SAMPLES || cost < LEAST_FINDING_PERCENT ||
	    memory.percent < MOSTLY_PERCENT || cpu.percent >= MOSTLY_PERCENT)
		return;
	result_add_finding(
		result,
		&(struct finding){
			"numa-imbalance",
			result_printf(
				result,
				"Node %d's memory serves %s of the accesses, though no node's "
				"CPUs make more than %s of them.",
				memory.node, figure_percent(memory.percent).text,
				figure_percent(cpu.percent).text),
			result_printf(
				result,
				"A page lands on the node that first touches it. Initialise the "
				"data in the threads that use it, or spread it: numactl "
				"--interleave=all %s",
				command_of(result)),
			cost, QUALITY_ESTIMATED });
}

static int add_process(const struct numa *numa, const struct numa_process *process,
		       struct result *result)
{
	struct row *row = table_add_row(result_table(result, "numa_processes"));
	auto_vec struct ranking regions = { 0 };

	if (rank(&process->regions, numa->study->options.brief ? 1 : REGION_LIMIT, &regions) < 0)
		return -ENOMEM;
	row_set_integer(row, "pid", process->thread->pid);
	row_set_text(row, "comm", process->thread->name);
	set_traffic(numa, &process->traffic, row);
	vec_for_each(region, &regions)
		add_region(numa, *region, row_table(row, "regions"));
	find_remote(numa, process, table_row(row_find_table(row, "regions"), 0), result);
	return 0;
}

static void note_unplaced(const struct numa *numa, struct result *result)
{
	double percent = percent_of((double)numa->unplaced,
				    (double)(numa->unplaced + numa->traffic.samples));
	const char *cause =
		"Their processes ended, or the pages were unmapped or the kernel's own, "
		"before tacho could ask.";
	const char *remedy = NULL;

	if (percent < MOST_UNPLACED_PERCENT)
		return;
	if (numa->placement.refusal) {
		cause = result_printf(result, "The kernel refused move_pages: %s.",
				      strerror(-numa->placement.refusal));
		remedy = "Run tacho as the process's user or as root; in a container, add "
			 "CAP_SYS_NICE.";
	} else if (!numa->study->options.live && !numa->placement.page_size) {
		cause = "The recording lacks their CPUs, or their physical addresses and the map "
			"of memory.";
		remedy = "Record with 'tacho mem record', or 'perf mem record --phys-data "
			 "--sample-cpu'.";
	}
	result_note(result,
		    result_printf(result, "The node is not known for %s of the accesses.",
				  figure_percent(percent).text),
		    cause, remedy);
}

int numa_report(const struct numa *numa, struct result *result)
{
	const struct study *study = numa->study;
	struct row *memory = row_child(result_top(result), "memory");
	size_t most = study->options.processes ?: MEMORY_USUAL_PROCESSES;
	auto_vec struct ranking processes = { 0 };

	result_table(result, "numa_matrix");
	result_table(result, "numa_processes");
	if (!study->nodes.all.len) {
		result_note(result, "The nodes are not known.",
			    "The recording does not describe them.",
			    "Record with 'tacho mem record'.");
		return 0;
	}
	row_set_count(memory, "nodes", study->nodes.all.len);
	row_set_count(memory, "unplaced_samples", numa->unplaced);
	if (study->nodes.all.len == 1)
		result_note(result, "No access can be remote.",
			    "The machine has only one NUMA node.", NULL);
	note_unplaced(numa, result);
	if (!numa->traffic.samples)
		return 0;
	row_set_real(memory, "remote_percent", remote_percent(&numa->traffic));
	add_nodes(numa, result);
	if (rank(&numa->processes, most, &processes) < 0)
		return -ENOMEM;
	vec_for_each(entry, &processes) {
		const struct numa_process *process = *entry;

		if ((!study->options.brief || process->traffic.remote) &&
		    add_process(numa, process, result) < 0)
			return -ENOMEM;
	}
	find_imbalance(numa, result);
	return 0;
}
