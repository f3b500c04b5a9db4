#include "cli/stat/stat.h"

#include <limits.h>

#include "base/clock.h"
#include "base/error.h"
#include "cli/command.h"
#include "cli/run.h"
#include "cli/table_options.h"

#define AT(member) offsetof(struct stat_arguments, member)
#define SHORTEST_INTERVAL_NS NS_PER_MS

static int option_more(void *field, const char *text, struct tacho_error *err)
{
	++*(unsigned int *)field;
	return 0;
}

static int option_repeats(void *field, const char *text, struct tacho_error *err)
{
	if (!text_equal(text, "0"))
		return option_positive(field, text, err);
	*(uint64_t *)field = UINT64_MAX;
	return 0;
}

/* At once, before tacho has descriptors of its own. */
static int option_descriptor(void *field, const char *text, struct tacho_error *err)
{
	FILE **stream = field;
	uint64_t fd;

	if (text_to_u64(text, &fd) < 0 || fd > INT_MAX ||
	    !(*stream = fd == STDERR_FILENO ? stderr : fdopen((int)fd, "w")))
		return error_set(err, EBADF, "'%s' is not a descriptor that is open for writing",
				 text);
	return 0;
}

static int choose_split(void *field, enum split split, struct tacho_error *err)
{
	enum split *chosen = field;

	if (*chosen != SPLIT_NONE && *chosen != split)
		return error_set(err, EINVAL, "the counts can be split in one way only");
	*chosen = split;
	return 0;
}

#define DEFINE_SPLIT_OPTION(name, split)                                                           \
	static int name(void *field, const char *text, struct tacho_error *err)                    \
	{                                                                                          \
		return choose_split(field, split, err);                                            \
	}

DEFINE_SPLIT_OPTION(option_per_cpu, SPLIT_CPU)
DEFINE_SPLIT_OPTION(option_per_core, SPLIT_CORE)
DEFINE_SPLIT_OPTION(option_per_die, SPLIT_DIE)
DEFINE_SPLIT_OPTION(option_per_socket, SPLIT_SOCKET)
DEFINE_SPLIT_OPTION(option_per_node, SPLIT_NODE)
DEFINE_SPLIT_OPTION(option_per_thread, SPLIT_THREAD)

static const struct option_spec source_options[] = {
	{ "for-each-cgroup", 0, "CGROUP,...", option_text, AT(each_cgroup),
	  "count every event for each of these cgroups" },
	{ "no-inherit", 0, NULL, option_flag, AT(counting.no_inherit),
	  "leave out the threads and children that start later" },
	{ "function", 0, "NAME[@FILE]", option_texts, AT(functions),
	  "also count inside this function, for each thread; needs root, and adds microseconds to "
	  "each call" },
	{ "input", 'i', "FILE", option_text, AT(input),
	  "read the output of perf stat, or a JSON result; - is standard input" },
	{ NULL },
};

static const struct option_spec event_options[] = {
	{ "event", 'e', "EVENTS", option_texts, AT(events),
	  "count these; 'tacho list' names them" },
	{ "metrics", 'M', "METRICS", option_texts, AT(metric_names),
	  "compute these metrics or groups; 'tacho list metrics' names them" },
	{ "metric", 0, "METRICS", option_texts, AT(metric_names) }, /* not --metric-only */
	{ "detailed", 'd', NULL, option_more, AT(detail),
	  "add the data caches; -dd also code and TLBs; -ddd also prefetches" },
	{ "null", 'n', NULL, option_flag, AT(only_time), "count nothing: time the run" },
	{ "all-user", 0, NULL, option_flag, AT(all_user), "count in user space only" },
	{ "all-kernel", 0, NULL, option_flag, AT(all_kernel), "count in the kernel only" },
	{ NULL },
};

static const struct option_spec time_options[] = {
	{ "interval-print", 'I', "MS", option_milliseconds, AT(interval_ns),
	  "report every MS milliseconds" },
	{ "interval-count", 0, "N", option_positive, AT(interval_count), "stop after N intervals" },
	{ "delay", 'D', "MS", option_milliseconds, AT(delay_ns), "start counting this much later" },
	{ "repeat", 'r', "N", option_repeats, AT(repeats),
	  "run the command N times, or with 0 until Ctrl-C; report the mean and its standard "
	  "error" },
	{ "summary", 0, NULL, option_flag, AT(summary), "after the intervals, also the total" },
	{ "pre", 0, "COMMAND", option_text, AT(before),
	  "run this shell command before each run, without counting it" },
	{ "post", 0, "COMMAND", option_text, AT(after), "and this one after each run" },
	{ "timeout", 0, "MS", option_milliseconds, AT(target.duration_ns), NULL },
	{ NULL },
};

static const struct option_spec split_options[] = {
	{ "per-thread", 0, NULL, option_per_thread, AT(counting.split),
	  "for each software thread" },
	{ "no-aggr", 'A', NULL, option_per_cpu, AT(counting.split), "for each CPU" },
	{ "per-core", 0, NULL, option_per_core, AT(counting.split), "for each physical core" },
	{ "per-die", 0, NULL, option_per_die, AT(counting.split), "for each die" },
	{ "per-socket", 0, NULL, option_per_socket, AT(counting.split), "for each socket" },
	{ "per-node", 0, NULL, option_per_node, AT(counting.split), "for each NUMA node" },
	{ "no-merge", 0, NULL, option_flag, AT(counting.each_pmu),
	  "for each type of core, and each uncore unit" },
	{ NULL },
};

static const struct option_spec layout_options[] = {
	{ "field-separator", 'x', "SEP", option_text, AT(separator), "the layout of perf stat -x" },
	{ "json-output", 'j', NULL, option_flag, AT(json_lines), "the layout of perf stat -j" },
	{ "log-fd", 0, "FD", option_descriptor, AT(log), "write the report to this descriptor" },
	{ "append", 0, NULL, option_flag, AT(append), "add to the file of -o" },
	{ "metric-only", 0, NULL, option_flag, AT(only_metrics), "leave the counts out" },
	{ "big-num", 'B', NULL, option_flag, AT(ignored) },
	{ NULL },
};

static const struct option_group groups[] = {
	{ "What to count on", task_option_specs, AT(target) },
	{ "What to count on", cpu_option_specs, AT(target) },
	{ "What to count on", source_options, 0 },
	{ "Events", event_options, 0 },
	{ "Vendor tables", table_option_specs, AT(tables) },
	{ "When", time_options, 0 },
	{ "Split the counts", split_options, 0 },
	{ "Output", output_option_specs, AT(output) },
	{ "Output", layout_options, 0 },
	{ NULL },
};

static bool names_a_target(const struct stat_arguments *a, char **words)
{
	return run_names_target(&a->target, words) || a->each_cgroup;
}

static bool asks_for_a_run(const struct stat_arguments *a, char **words)
{
	return names_a_target(a, words) || a->target.duration_ns || a->events.len || a->detail ||
	       a->only_time || a->all_user || a->all_kernel || a->interval_ns || a->delay_ns ||
	       a->repeats || a->counting.split || a->functions.len;
}

/* What is wrong with the options taken together, or NULL. */
static const char *find_conflict(const struct stat_arguments *a, char **words)
{
	bool cpus = run_names_cpus(&a->target) || a->each_cgroup;
	bool by_thread = a->counting.split == SPLIT_THREAD;
	const struct {
		bool holds;
		const char *message;
	} conflicts[] = {
		{ !!a->separator + a->json_lines + !!a->output.format > 1,
		  "choose one of -x, -j and --format" },
		{ a->log && a->output.path, "choose one of -o and --log-fd" },
		{ a->only_time && (a->events.len || a->metric_names.len || a->detail),
		  "-n counts nothing, so it cannot be combined with -e, -M or -d" },
		{ a->separator && !*a->separator, "-x needs a separator, such as -x," },
		{ a->input && asks_for_a_run(a, words),
		  "-i reads counts as they were taken, so it goes with the output options only" },
		{ a->tables.cpu_id && !a->input,
		  "--cpu-id is for another machine's counts, with -i" },
		{ a->metric_names.len && a->counting.each_pmu,
		  "-M sums over PMUs, so it cannot be combined with --no-merge" },
		{ a->all_user && a->all_kernel, "choose one of --all-user and --all-kernel" },
		{ a->each_cgroup && a->target.cgroup, "choose one of -G and --for-each-cgroup" },
		{ a->counting.split && !by_thread && !cpus,
		  "counts are split by CPU, core, die, socket or node only with -a, -C or -G" },
		{ by_thread && (a->target.cpus.len || a->target.cgroup || a->each_cgroup),
		  "--per-thread cannot be combined with -C or cgroups" },
		{ a->functions.len && cpus, "--function needs a command, -p or -t" },
		{ a->functions.len && (a->interval_ns || a->delay_ns || a->repeats > 1),
		  "--function cannot be combined with -I, -D or -r" },
		{ a->functions.len && (a->separator || a->json_lines),
		  "perf's layouts have no place for --function; use --format csv or json" },
		{ a->functions.len && (a->all_user || a->all_kernel || a->detail),
		  "with --function, name the events with -e, and their modes with :u or :k" },
		{ a->repeats > 1 && !words[0], "-r needs a command to repeat" },
		{ a->repeats > 1 && (a->interval_ns || by_thread),
		  "-r cannot be combined with -I or --per-thread" },
		{ a->interval_ns && a->interval_ns < SHORTEST_INTERVAL_NS,
		  "the shortest interval is 1 ms" },
		{ a->summary && a->output.format && a->output.format != &format_text,
		  "--summary goes with text, -x and -j; in other formats, add the intervals up" },
		{ (a->before || a->after) && !words[0], "--pre and --post need a command to run" },
		{ a->only_metrics && (a->separator || a->json_lines),
		  "-x and -j have a line for each count; use --metric-only with --format csv" },
		{ a->only_metrics && (a->only_time || a->functions.len),
		  "--metric-only cannot be combined with -n or --function" },
		{ a->interval_count && !a->interval_ns, "--interval-count needs -I" },
		{ a->interval_ns && a->interval_count > UINT64_MAX / 4 / a->interval_ns,
		  "--interval-count is too large" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(conflicts); i++)
		if (conflicts[i].holds)
			return conflicts[i].message;
	return NULL;
}

/* In "-G a,b" the first cgroup goes with the first event, and so on; an empty name means none. */
static int choose_cgroups(struct stat_arguments *arguments, struct event_list *list,
			  struct tacho_error *err)
{
	struct counting_options *options = &arguments->counting;
	const char *given = arguments->target.cgroup;

	if (!given || !strchr(given, ','))
		return 0;

	char *rest = arena_string(&list->arena, given);

	while (rest && vec_push(&options->cgroups, strsep(&rest, ",")) == 0)
		continue;
	if (rest || !options->cgroups.len)
		return error_no_memory(err);
	arguments->target.cgroup = NULL;
	arguments->target.all_cpus = true;
	options->cgroup_per_request = !arguments->each_cgroup;
	if (!options->cgroup_per_request || options->cgroups.len == list->requests)
		return 0;
	error_describe(err, EINVAL, "-G names %zu cgroups for %zu events", options->cgroups.len,
		       list->requests);
	error_remedy(err,
		     "name one for each event, or count them all in each with --for-each-cgroup");
	return -EINVAL;
}

static int prepare(struct stat_arguments *arguments, char **words, struct event_list *list,
		   struct tacho_error *err)
{
	uint64_t *duration = &arguments->target.duration_ns;
	uint64_t intervals_end =
		arguments->delay_ns + arguments->interval_count * arguments->interval_ns;

	if (arguments->interval_count)
		*duration = min_of(*duration ?: intervals_end, intervals_end);
	arguments->target.cgroup = arguments->each_cgroup ?: arguments->target.cgroup;
	arguments->counting.intervals = arguments->interval_ns;
	arguments->counting.paused = arguments->delay_ns;
	arguments->counting.substitutes =
		!arguments->all_kernel && !arguments->all_user && !arguments->counting.no_inherit;

	int status = run_choose_target(&arguments->target, words, err);

	status = status ?: stat_choose_metrics(arguments, err);
	status = status ?: stat_choose_events(arguments, list, err);
	return status ?: choose_cgroups(arguments, list, err);
}

static int run(void *parsed, char **words)
{
	struct stat_arguments *arguments = parsed;
	auto_event_list struct event_list list = { 0 };
	struct tacho_error err;

	/* As in perf, events or intervals without a target are for the whole machine. */
	if (!arguments->input && !names_a_target(arguments, words) &&
	    (arguments->events.len || arguments->metric_names.len || arguments->interval_ns))
		arguments->target.all_cpus = true;

	const char *conflict = find_conflict(arguments, words);

	if (conflict)
		return fail_conflict(conflict);

	int status = arguments->input ? stat_choose_metrics(arguments, &err) :
					prepare(arguments, words, &list, &err);
	int exit_status;

	if (status == 0)
		exit_status =
			arguments->input ? stat_input(arguments) : stat_live(arguments, &list);
	else if (status == -ENOMEM || status == -EACCES || status == -ENODEV || status == -EBADMSG)
		exit_status = fail(&err);
	else
		exit_status = fail_usage(&err);
	vec_free(&arguments->counting.cgroups);
	metric_set_free(&arguments->metrics);
	return exit_status;
}

const struct command stat_command = {
	.name = "stat",
	.summary = "how many of these events, and what do they mean?",
	.usage = "[OPTIONS] -- COMMAND [ARGUMENTS]\n"
		 "[OPTIONS] -p PID | -t TID | -a | -C CPUS | -G CGROUP\n"
		 "[OPTIONS] -i FILE",
	.examples = "tacho stat -- ./program\n"
		    "tacho stat -e cycles,instructions,l2-misses --per-thread -- ./program\n"
		    "tacho stat -a --per-socket -I 1000\n"
		    "tacho stat -M TopdownL1,dram_bandwidth -a --duration 5\n"
		    "tacho stat -i perf-stat.txt",
	.groups = groups,
	.arguments_size = sizeof(struct stat_arguments),
	.runs_command = true,
	.run = run,
};
