/* --print-perf-command: how a machine without tacho counts what -i needs. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/error.h"
#include "cli/command.h"
#include "cli/run.h"
#include "cli/topdown/arguments.h"

#define COUNTS_FILE "topdown.csv"

static void print_word(const char *word)
{
	auto_free char *quoted = text_shell_quote(word);

	printf(" %s", quoted ?: "");
}

static void print_option(const char *option, const char *value)
{
	if (!value)
		return;
	print_word(option);
	print_word(value);
}

static void print_ids(const char *option, const struct ids *ids)
{
	vec_for_each(id, ids)
		printf(id == ids->at ? " %s %d" : "%.0s,%d", option, *id);
}

static void print_target(const struct topdown_arguments *arguments)
{
	static const char *const splits[] = { [SPLIT_CPU] = "-A",
					      [SPLIT_CORE] = "--per-core",
					      [SPLIT_SOCKET] = "--per-socket",
					      [SPLIT_THREAD] = "--per-thread" };
	const struct target_spec *spec = &arguments->target;

	if (run_names_cpus(spec))
		print_word("-a");
	print_ids("-C", &spec->cpus);
	print_ids("-p", &spec->pids);
	print_ids("-t", &spec->tids);
	print_option("-G", spec->cgroup);
	if (splits[arguments->split])
		print_word(splits[arguments->split]);
	if (arguments->interval_ns)
		printf(" -I %" PRIu64, arguments->interval_ns / NS_PER_MS);
	if (spec->command && spec->duration_ns)
		printf(" --timeout %" PRIu64, spec->duration_ns / NS_PER_MS);
	if (spec->command)
		print_word("--");
	else if (spec->duration_ns)
		printf(" -- sleep %g", ns_to_seconds(spec->duration_ns));
	for (char **word = spec->command; word && *word; word++)
		print_word(*word);
}

static void print_sequel(const struct topdown_arguments *arguments, const struct row *method)
{
	const struct topdown_options *options = &arguments->analysis;

	printf("# then: tacho topdown -i " COUNTS_FILE " -l%u", options->level);
	print_option("--cpu-id", row_text(method, "cpu_id"));
	print_option("--smt", row_flag(method, "smt") ? "on" : "off");
	print_option("--nodes", options->nodes);
	print_option("--tables", options->tables.directory);
	vec_for_each(constant, &options->tables.constants)
		print_option("--const", *constant);
	putchar('\n');
}

int topdown_print_command(const struct topdown_arguments *arguments)
{
	struct plan_options options = { !arguments->analysis.tables.cpu_id, .watchdog = true };
	auto_result struct result *result = result_new("topdown");
	auto_topdown struct topdown *topdown = NULL;
	auto_plan struct plan plan = { 0 };
	struct tacho_error err;
	int status = topdown_open(&arguments->analysis, &topdown, &err) ?:
			     topdown_plan(topdown, &options, &plan, &err);

	if (status < 0)
		return topdown_fail(status, &err);

	auto_free char *events = plan_text(&plan, arguments->levels);

	if (!events || !result)
		return topdown_fail(error_no_memory(&err), &err);
	topdown_describe(topdown, result);
	printf("perf stat -x ';' -o " COUNTS_FILE " -e duration_time");
	print_option("-e", events);
	print_target(arguments);
	putchar('\n');
	print_sequel(arguments, table_row(result_find_table(result, "method"), 0));
	return EXIT_SUCCESS;
}
