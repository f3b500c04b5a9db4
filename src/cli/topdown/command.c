#include "cli/command.h"
#include "analysis/topdown/import.h"
#include "base/clock.h"
#include "base/error.h"
#include "cli/input.h"
#include "cli/run.h"
#include "cli/table_options.h"
#include "cli/topdown/arguments.h"

#define DEEPEST_LEVEL 99
#define LONGEST_INTERVAL_NS (86400 * NS_PER_S)

#define AT(member) offsetof(struct topdown_arguments, member)

static int option_level(void *field, const char *text, struct tacho_error *err)
{
	uint64_t level;
	int status = option_positive(&level, text, err);

	if (status == 0)
		*(unsigned int *)field = (unsigned int)min_of(level, (uint64_t)DEEPEST_LEVEL);
	return status;
}

static const struct option_spec source_options[] = {
	{ "core", 0, "S0-C0,...", option_text, AT(cores), "watch these cores, or sockets (S0)" },
	{ "input", 'i', "FILE", option_text, AT(input),
	  "analyse the output of perf stat, or show a stored result" },
	{ "user", 0, NULL, option_flag, AT(user), "count user space only" },
	{ "kernel", 0, NULL, option_flag, AT(kernel), "count the kernel only" },
	{ NULL },
};

static const struct option_spec method_options[] = {
	{ "level", 'l', "N", option_level, AT(analysis.level),
	  "go down to level N (2; with -i, as deep as the counts allow)" },
	{ "nodes", 0, "NODES", option_text, AT(analysis.nodes),
	  "add or remove nodes: +Memory_Bound*/3,-Retiring; with ! first, only these" },
	{ "drilldown", 0, NULL, option_flag, AT(drilldown),
	  "run again for each level below the bottleneck" },
	{ "no-multiplex", 0, NULL, option_flag, AT(no_multiplex),
	  "run once for each group of events, so that none take turns" },
	{ "locate", 0, NULL, option_flag, AT(locate),
	  "run again, and sample the code that causes the bottleneck" },
	{ "print-perf-command", 0, NULL, option_flag, AT(print_command),
	  "print the perf stat command that counts for -i" },
	{ NULL },
};

static const struct option_spec split_options[] = {
	{ "interval", 'I', "MS", option_milliseconds, AT(interval_ns),
	  "for every MS milliseconds" },
	{ "no-aggr", 'A', NULL, option_flag, AT(per_cpu), "for each CPU" },
	{ "per-core", 0, NULL, option_flag, AT(per_core), "for each core" },
	{ "per-socket", 0, NULL, option_flag, AT(per_socket), "for each socket" },
	{ "per-thread", 0, NULL, option_flag, AT(per_thread), "for each thread of the program" },
	{ NULL },
};

static const struct option_spec text_options[] = {
	{ "verbose", 'v', NULL, option_flag, AT(render.verbose),
	  "show the nodes below their thresholds too" },
	{ "no-desc", 0, NULL, option_flag, AT(render.no_descriptions), "do not explain the nodes" },
	{ "field-separator", 'x', "SEP", option_text, AT(render.separator),
	  "write toplev's columns, separated by SEP" },
	{ NULL },
};

static const struct option_group groups[] = {
	{ "What to measure", task_option_specs, AT(target) },
	{ "What to measure", cpu_option_specs, AT(target) },
	{ "What to measure", source_options, 0 },
	{ "How", method_options, 0 },
	{ "Separate results", split_options, 0 },
	{ "Output", output_option_specs, AT(output) },
	{ "Output", text_options, 0 },
	{ "Another machine", table_option_specs, AT(analysis.tables) },
	{ NULL },
};

int topdown_fail(int status, const struct tacho_error *err)
{
	return status == TOPDOWN_BAD_REQUEST ? fail_usage(err) : fail(err);
}

static enum split split_of(const struct topdown_arguments *a)
{
	if (a->per_cpu || a->per_thread)
		return a->per_cpu ? SPLIT_CPU : SPLIT_THREAD;
	if (a->per_core || a->per_socket)
		return a->per_core ? SPLIT_CORE : SPLIT_SOCKET;
	return SPLIT_NONE;
}

static const char *find_conflict(const struct topdown_arguments *a, bool has_command)
{
	const struct target_spec *spec = &a->target;
	bool tasks = run_names_tasks(spec);
	bool reruns = a->no_multiplex || a->drilldown || a->locate;
	bool live = has_command || tasks || run_names_cpus(spec) || spec->duration_ns || a->cores ||
		    a->split || a->interval_ns || reruns || a->user || a->kernel ||
		    a->print_command;

	if (a->input && live)
		return "-i takes counts as they are, so it cannot be combined with options that "
		       "measure";
	if (a->per_cpu + a->per_core + a->per_socket + a->per_thread > 1)
		return "choose one of -A, --per-core, --per-socket and --per-thread";
	if (tasks && (a->cores || (a->split && !a->per_thread)))
		return "-p and -t cannot be combined with --core, -A, --per-core or --per-socket";
	if (a->user && a->kernel)
		return "--user and --kernel exclude each other; the default is both";
	if (a->render.separator && (a->output.format || !*a->render.separator))
		return "-x needs a separator, and cannot be combined with --format";
	if (a->render.separator && a->locate)
		return "-x has no columns for what --locate finds; use --format json";
	if (a->interval_ns && a->interval_ns < NS_PER_MS)
		return "the shortest interval is 1 ms";
	if (a->interval_ns > LONGEST_INTERVAL_NS)
		return "-I may be a day at most";
	if (reruns && (a->interval_ns || a->per_thread || a->print_command))
		return "--no-multiplex, --drilldown and --locate make several runs, so they cannot "
		       "be combined with -I, --per-thread or --print-perf-command";
	if ((a->drilldown || a->locate) && a->split)
		return "--drilldown and --locate follow one bottleneck, so the results cannot be "
		       "split";
	if (reruns && !has_command && !spec->duration_ns)
		return "--no-multiplex, --drilldown and --locate need a command or --duration";
	return NULL;
}

static int choose_target(struct topdown_arguments *arguments, char **words, struct tacho_error *err)
{
	static char *placeholder[] = { "./program", NULL };
	struct target_spec *spec = &arguments->target;
	int status = arguments->cores ? topdown_parse_cores(arguments->cores, &spec->cpus, err) : 0;

	if (status < 0)
		return status;
	if (arguments->split && arguments->split != SPLIT_THREAD && !spec->cpus.len)
		spec->all_cpus = true;
	if (spec->cpus.len > 1 && arguments->cores && !arguments->split && !arguments->drilldown &&
	    !arguments->locate)
		arguments->split = SPLIT_CORE;
	status = run_choose_target(spec, words, err);
	if (status < 0 && arguments->print_command && !words[0])
		status = run_choose_target(spec, placeholder, err);
	take_suit_target(&arguments->analysis.tables, spec, arguments->split);
	return status;
}

static int analyse_counts(struct topdown_options options, const struct perf_stat *stat,
			  struct result *result, struct tacho_error *err)
{
	options.what_there_is = !options.level;
	options.level = options.level ?: DEEPEST_LEVEL;
	perf_stat_describe(stat, result);
	return topdown_import(&options, &stat->tallies, result, err);
}

static int analyse_file(const struct topdown_arguments *arguments)
{
	auto_perf_stat struct perf_stat stat = { 0 };
	auto_result struct result *result = NULL;
	struct tacho_error err;
	int stored = input_read_counts(arguments->input, "topdown", &stat, &result, &err);

	if (stored < 0)
		return fail(&err);

	int status = stored ? 0 : analyse_counts(arguments->analysis, &stat, result, &err);

	if (status == 0)
		return input_show_result(result, &arguments->output, &arguments->render);
	if (status != TOPDOWN_BAD_REQUEST)
		error_context(&err, "%s", arguments->input);
	return topdown_fail(status, &err);
}

static int run(void *parsed, char **words)
{
	struct topdown_arguments *arguments = parsed;
	struct tacho_error err;

	arguments->split = split_of(arguments);
	arguments->levels = arguments->user ? "u" : arguments->kernel ? "k" : "";

	const char *conflict = find_conflict(arguments, words[0]);

	if (conflict)
		return fail_conflict(conflict);
	if (arguments->render.separator)
		arguments->output.format = &format_toplev;
	if (arguments->input)
		return analyse_file(arguments);
	if (!arguments->analysis.level)
		arguments->analysis.level = arguments->drilldown ? 1 : TOPDOWN_DEFAULT_LEVEL;
	if (choose_target(arguments, words, &err) < 0)
		return fail_usage(&err);
	return arguments->print_command ? topdown_print_command(arguments) :
					  topdown_measure(arguments);
}

const struct command topdown_command = {
	.name = "topdown",
	.summary = "which part of the pipeline is the bottleneck?",
	.usage = "[OPTIONS] -- COMMAND [ARGUMENTS]\n"
		 "[OPTIONS] -p PID | -a [--duration SECONDS]\n"
		 "[OPTIONS] -i FILE [--cpu-id ID --smt on|off]",
	.examples = "tacho topdown --drilldown --locate -- ./program\n"
		    "tacho topdown -l1 -I 100 -p 1234\n"
		    "tacho topdown -l3 --core S0-C0 -- taskset -c 0 ./program\n"
		    "tacho topdown --print-perf-command --cpu-id AuthenticAMD-25-11-1",
	.groups = groups,
	.arguments_size = sizeof(struct topdown_arguments),
	.runs_command = true,
	.run = run,
};
