#include "cli/help/spellings.h"

#include <stdio.h>

#include "base/error.h"
#include "base/text.h"

#define RECORDS_WAITS "'tacho diagnose' shows waits; 'tacho record --off-cpu' has their stacks"
#define MODIFIERS "write :u or :k after an event, as in -e cycles:u"

/* Both lists have each item between bars. */
struct spelling {
	const char *commands;
	const char *options;
	const char *remedy;
};

static const struct spelling of_commands[] = {
	{ "|c2c|mem c2c|", NULL, "'tacho mem sharing' finds contended cache lines" },
	{ "|mem report|", NULL, "'tacho mem misses' reads the recording; so do sharing and numa" },
	{ "|archive|buildid-cache|", NULL, "'tacho pack' adds the symbols to a recording" },
	{ "|buildid-list|", NULL, "'tacho pack --format csv' lists a recording's files" },
	{ "|evlist|", NULL, "'tacho script --header' starts with a recording's events" },
	{ "|sched|lock|offcpu|", NULL, RECORDS_WAITS },
	{ "|timechart|", NULL, "'tacho diagnose --format html' has a timeline of each thread" },
	{ "|trace|", NULL, "tacho does not trace calls; 'tacho diagnose' names those that block" },
	{ "|probe|", NULL, "'tacho stat --function NAME' counts inside a function" },
	{ "|inject|", NULL,
	  "tacho names generated code from /tmp/perf-PID.map, with no such step" },
	{ "|data|", NULL, "'tacho report --format json' converts; so do csv, folded and pprof" },
	{ "|flamegraph|flame|", NULL, "'tacho report --format html' has a flame graph" },
	{ "|test|", NULL, "'tacho doctor --self-test' checks this machine's counters" },
	{ "|toplev|tma|", NULL, "'tacho topdown' takes toplev's options" },
	{ "|daemon|", NULL, "'tacho serve' counts without end" },
};

static const struct spelling of_options[] = {
	{ "|stat|", "|--topdown|--td-level|", "'tacho topdown -l N' does the top-down analysis" },
	{ "|stat|", "|-g|--group|", "put a group in braces: -e '{cycles,instructions}'" },
	{ "|stat|", "|--no-big-num|", "-x, and --format csv give plain numbers" },
	{ "|stat|", "|-S|--sync|", "write --pre sync" },
	{ "|stat|", "|--cputype|", "name the type in the event: -e cpu_core/cycles/" },
	{ "|stat|record|", "|--control|",
	  "mark regions with libtacho(3), or filter with 'tacho report --time'" },
	{ "|stat|record|report|annotate|top|script|", "|-v|--verbose|",
	  "the notes at the end say what is missing and why; see also 'tacho doctor'" },
	{ "|record|top|", "|--all-user|--all-kernel|", MODIFIERS },
	{ "|top|", "|-K|-U|--hide_kernel_symbols|--hide_user_symbols|", MODIFIERS },
	{ "|record|", "|-D|--delay|",
	  "record it all, then skip the start: tacho report --time 20%-100%" },
	{ "|record|", "|--group|", "put a group in braces: -e '{cycles,instructions}:S'" },
	{ "|record|", "|--phys-data|", "'tacho mem record' keeps the node of each address" },
	{ "|record|", "|-s|--stat|", "for a row for each thread: tacho report --sort tid" },
	{ "|record|top|", "|-u|--uid|", "name the user's processes: -p \"$(pgrep -d, -u USER)\"" },
	{ "|top|", "|-s|--sort|", "in top, 1 to 4 list functions, lines, libraries and threads" },
	{ "|report|annotate|script|", "|-k|--vmlinux|",
	  "tacho finds vmlinux by its build id; give --symfs DIR or --kallsyms FILE" },
	{ "|report|", "|--header|--header-only|-I|--show-info|",
	  "'tacho script --header' describes the recording" },
	{ "|report|script|", "|-D|--dump-raw-trace|",
	  "'tacho script -F' chooses what each sample shows" },
	{ "|report|", "|-F|--fields|-w|--column-widths|--field-separator|--show-total-period|",
	  "--format csv has every column" },
	{ "|report|", "|-T|--threads|", "write --sort tid" },
	{ "|report|", "|--hierarchy|",
	  "on a terminal, 3 lists the libraries, and Enter opens one" },
	{ "|report|", "|--mem-mode|", "'tacho mem misses' ranks data accesses" },
	{ "|report|", "|--symbol-filter|", "write --symbols NAMES" },
	{ "|report|", "|--group|", "a group's ratios are shown unasked; record with --cpi" },
	{ "|annotate|", "|-l|--print-line|--source|",
	  "source lines are shown unasked, if built with -g" },
	{ "|annotate|", "|--tui|",
	  "on a terminal, 'tacho report' opens the browser, and a annotates" },
	{ "|topdown|", "|--run-sample|--show-sample|", "write --locate" },
	{ "|topdown|", "|--force-cpu|--force-cpuinfo|",
	  "write --cpu-id ID, with -i or --print-perf-command" },
	{ "|topdown|", "|--import|", "write -i FILE" },
	{ "|topdown|", "|-m|--metrics|--metric-group|",
	  "'tacho stat -M' computes metrics and their groups" },
	{ "|topdown|", "|--json|--csv|--xlsx|--graph|", "write --format json, csv or html" },
	{ "|topdown|", "|-S|--single-thread|",
	  "without -a or --core, only the program is counted" },
};

static bool list_has(const char *list, const char *start, const char *rest)
{
	char item[64];

	return !strchr(rest, '|') &&
	       snprintf(item, sizeof(item), "|%s%s|", start, rest) < (int)sizeof(item) &&
	       strstr(list, item);
}

bool spellings_explain_command(const char *parent, const char *word, struct tacho_error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(of_commands); i++) {
		if (list_has(of_commands[i].commands, parent, word)) {
			error_remedy(err, "%s", of_commands[i].remedy);
			return true;
		}
	}
	return false;
}

bool spellings_explain_option(const char *command, const char *dashes, const char *name,
			      struct tacho_error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(of_options); i++) {
		if (list_has(of_options[i].commands, "", command) &&
		    list_has(of_options[i].options, dashes, name)) {
			error_remedy(err, "%s", of_options[i].remedy);
			return true;
		}
	}
	return false;
}
