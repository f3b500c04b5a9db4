#include "cli/profile/report.h"

#include <float.h>

#include "analysis/explore/annotate.h"
#include "analysis/profile/relatives.h"
#include "base/error.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/profile/browse.h"

#define LISTED_FUNCTIONS 10

struct call_options {
	bool none;
	bool from_callees;
	double percent;
};

struct report_arguments {
	struct playback_options playback;
	struct output_options output;
	struct profile_options profile;
	struct call_options calls;
	struct option_texts callers, callees;
	size_t rows;
	bool children, no_children, no_inline, branches, stdio, ignored;
};

int option_keys(void *field, const char *text, struct tacho_error *err)
{
	return profile_keys_parse(field, text, err);
}

int option_percent(void *field, const char *text, struct tacho_error *err)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || end[*end == '%'] || !isfinite(percent) || percent < 0)
		return error_set(err, EINVAL, "'%s' is not a percentage, such as 5 or 0.5", text);
	*(double *)field = percent;
	return 0;
}

int option_rows(void *field, const char *text, struct tacho_error *err)
{
	uint64_t rows = SIZE_MAX;
	int status = text_equal(text, "all") ? 0 : option_positive(&rows, text, err);

	*(size_t *)field = rows;
	return status;
}

/* perf's list. The words that only choose its layout change nothing here. */
static int option_calls(void *field, const char *text, struct tacho_error *err)
{
	struct call_options *calls = field;
	auto_free char *copy = strdup(text ?: "");
	char *rest = copy;

	if (!copy)
		return error_no_memory(err);
	for (const char *word; (word = strtok_r(rest, ",", &rest));) {
		if (text_equal(word, "none")) {
			calls->none = true;
		} else if (text_equal(word, "caller") || text_equal(word, "callee")) {
			calls->from_callees = text_equal(word, "callee");
		} else if (!text_equal(word, "graph") && !text_equal(word, "function") &&
			   !text_equal(word, "percent") &&
			   option_percent(&calls->percent, word, err) < 0) {
			error_describe(err, EINVAL, "'%s' is not a way to show calls", word);
			error_remedy(err, "write none, caller, callee or a least percentage; "
					  "for folded stacks, --format folded");
			return -EINVAL;
		}
		if (strspn(word, "0.") == strlen(word))
			calls->percent = DBL_MIN; /* all, where 0 would ask for the default */
	}
	return 0;
}

const struct option_spec stack_output_option_specs[] = {
	{ "format", 0, "FORMAT", option_format, offsetof(struct output_options, format),
	  "text (the default), json, csv, html, folded or pprof" },
	{ "output", 'o', "FILE", option_text, offsetof(struct output_options, path),
	  "write the report to FILE; - is standard output" },
	{ NULL },
};

#define AT(member) offsetof(struct report_arguments, member)

static const struct option_spec report_option_specs[] = {
	{ "sort", 's', "KEYS", option_keys, AT(profile.keys),
	  "a row for each comm, pid, tid, cpu, dso, symbol, srcline, srcfile or wait "
	  "(default comm,dso,symbol)" },
	{ "children", 0, NULL, option_flag, AT(children),
	  "rank by the total, which includes all that is called" },
	{ "no-children", 0, NULL, option_flag, AT(no_children), "leave out code that only calls" },
	{ "callers", 0, "FUNCTION", option_texts, AT(callers), "show what calls FUNCTION" },
	{ "callees", 0, "FUNCTION", option_texts, AT(callees), "show what FUNCTION calls" },
	{ "call-graph", 'g', "[=HOW]", option_calls, AT(calls),
	  "caller: the call tree (the default); callee: the callers of the hottest functions; "
	  "none; or the least percentage to show" },
	{ "max-stack", 0, "N", option_positive, AT(profile.max_depth),
	  "use only the N innermost frames of each stack" },
	{ "inline", 0, NULL, option_flag, AT(profile.all_inlined),
	  "show inlined functions in the kernel and the system's libraries too" },
	{ "no-inline", 0, NULL, option_flag, AT(no_inline),
	  "leave inlined functions out of stacks" },
	{ "branch-stack", 'b', NULL, option_flag, AT(branches), "show the taken branches too" },
	{ "percent-limit", 0, "PERCENT", option_percent, AT(profile.percent_limit),
	  "leave out smaller rows" },
	{ "rows", 0, "N", option_rows, AT(rows),
	  "rows of text for each event, or all (default 25)" },
	{ "stdio", 0, NULL, option_flag, AT(stdio), "print text, also on a terminal" },
	/* perf's, for what tacho does anyway. */
	{ "demangle", 0, NULL, option_flag, AT(ignored) },
	{ "inverted", 'G', NULL, option_flag, AT(ignored) },
	{ "show-nr-samples", 'n', NULL, option_flag, AT(ignored) },
	{ "tui", 0, NULL, option_flag, AT(ignored) },
	{ NULL },
};

static bool has_off_cpu(const struct playback *playback)
{
	vec_for_each(event, &reader_recording(playback->reader)->events)
		if (text_equal(event->name, RECORDED_OFF_CPU))
			return true;
	return false;
}

int report_recording(struct playback *playback, struct profile_options options,
		     struct result *result, struct tacho_error *err)
{
	int status = playback_open(playback, err);

	if (status < 0)
		return status;
	if (!options.keys.count)
		profile_keys_parse(
			&options.keys,
			has_off_cpu(playback) ? "comm,dso,symbol,wait" : "comm,dso,symbol", err);
	options.with_callers &= playback_has_callers(playback);
	options.with_inlined &= options.with_callers || options.tree == PROFILE_TREE_OF_LINES;
	if (options.with_branches && !playback_has(playback, PERF_SAMPLE_BRANCH_STACK)) {
		error_describe(err, ENODATA, "%s holds no branches", playback->path);
		error_remedy(err, "record with -b, on a CPU that has a branch recorder");
		return -ENODATA;
	}
	result_table(result, "events");
	status = playback_profile(playback, &options, result, err) ?:
			 profile_add_rows(playback->profile, result, err);
	if (status == 0 && options.with_branches)
		status = profile_add_branches(playback->profile, result, err);
	if (status == 0)
		profile_add_events(playback->profile, result);
	return status;
}

static bool asks_for_relatives(const struct report_arguments *arguments)
{
	return arguments->callers.len || arguments->callees.len || arguments->calls.from_callees;
}

static enum profile_tree choose_tree(const struct report_arguments *arguments)
{
	const struct format *format = arguments->output.format;
	const struct profile_keys *keys = &arguments->profile.keys;

	if (format == &format_pprof)
		return PROFILE_TREE_OF_LINES;
	if (format == &format_folded)
		return profile_keys_bits(keys) & LINE_KEYS ? PROFILE_TREE_OF_LINES :
							     PROFILE_TREE_OF_FUNCTIONS;
	if (asks_for_relatives(arguments))
		return PROFILE_TREE_OF_FUNCTIONS;
	if (format == &format_csv || arguments->calls.none ||
	    (keys->count && !(profile_keys_bits(keys) & KEY_BIT(PROFILE_SYMBOL))))
		return PROFILE_NO_TREE;
	return PROFILE_TREE_OF_FUNCTIONS;
}

static struct profile_options choose_profile(const struct report_arguments *arguments)
{
	struct profile_options options = arguments->profile;

	options.order = arguments->no_children ? PROFILE_SELF_ONLY :
			arguments->children    ? PROFILE_BY_TOTAL :
						 PROFILE_BY_SELF;
	options.tree = choose_tree(arguments);
	options.with_callers = options.tree || !arguments->no_children;
	options.with_inlined = !arguments->no_inline;
	options.with_branches = arguments->branches;
	return options;
}

static int add_all_relatives(const struct report_arguments *arguments, struct result *result,
			     struct tacho_error *err)
{
	const struct table *events = result_find_table(result, "events");
	double limit = arguments->profile.percent_limit;
	bool has_stacks = false;
	int status = 0;

	for (size_t i = 0; i < table_length(events); i++)
		has_stacks |= row_field(table_row(events, i), "whole_stacks_percent") != NULL;
	if (!has_stacks && (arguments->callers.len || arguments->callees.len)) {
		error_describe(err, ENODATA, "the samples have no stacks");
		error_remedy(err, "record with 'tacho record -g'");
		return -ENODATA;
	}
	vec_for_each(symbol, &arguments->callers)
		status = status ?: relatives_add(result, *symbol, RELATION_CALLERS, limit, err);
	vec_for_each(symbol, &arguments->callees)
		status = status ?: relatives_add(result, *symbol, RELATION_CALLEES, limit, err);
	if (status == 0 && has_stacks && arguments->calls.from_callees)
		status = relatives_add_for_hottest(result, limit, err);
	return status;
}

static int add_code(const struct report_arguments *arguments, const struct playback *playback,
		    struct result *result, struct tacho_error *err)
{
	auto_call(hotspots_free) struct hotspots hotspots = { 0 };

	if (output_keeps_all(&arguments->output) && choose_tree(arguments) &&
	    annotate_add_hottest(&hotspots, playback->profile, reader_recording(playback->reader),
				 LISTED_FUNCTIONS, result) < 0)
		return error_no_memory(err);
	return 0;
}

/* A stored result has been summed up already. */
static bool needs_samples(const struct report_arguments *arguments)
{
	return arguments->profile.keys.count || arguments->profile.percent_limit ||
	       arguments->children || arguments->no_children || arguments->no_inline ||
	       arguments->profile.max_depth || arguments->branches ||
	       arguments->playback.events.len || playback_filters_samples(&arguments->playback);
}

/* Any option that shapes the text asks for the text. */
static bool wants_browser(const struct report_arguments *arguments)
{
	const struct output_options *output = &arguments->output;

	return !arguments->stdio && !output->path && !output->format && !arguments->rows &&
	       !arguments->profile.percent_limit && !asks_for_relatives(arguments);
}

static int run_report(void *context, char **words)
{
	struct report_arguments *arguments = context;
	auto_playback struct playback playback = { 0 };
	auto_result struct result *result = NULL;
	auto_output struct output output = { 0 };
	struct render_options render = { .rows = arguments->rows,
					 .call_percent = arguments->calls.percent,
					 .no_calls = arguments->calls.none };
	struct tacho_error err;

	/* As in perf, the argument of -g may also be a word of its own. */
	if (*words && option_calls(&arguments->calls, *words, NULL) == 0)
		return run_report(context, words + 1);
	if (*words)
		return playback_refuse_word(*words);
	if (playback_prepare(&playback, &arguments->playback, &err) < 0)
		return fail_usage(&err);

	int stored = playback_read_result(&playback, &result, &err);

	if (stored > 0 && needs_samples(arguments))
		return playback_refuse_result(&playback);
	if (stored == 0)
		result = result_new("report");

	struct profile_options profile = choose_profile(arguments);

	if (stored == 0 && wants_browser(arguments) && browse_suits(&profile))
		return browse_recording(&playback, &profile, result, &err) < 0 ? fail(&err) :
										 EXIT_SUCCESS;
	if (stored < 0 || playback_check_output(&playback, arguments->output.path, &err) < 0 ||
	    output_open(&output, &arguments->output, false, &err) < 0 ||
	    (!stored && report_recording(&playback, profile, result, &err) < 0) ||
	    (!stored && add_code(arguments, &playback, result, &err) < 0) ||
	    add_all_relatives(arguments, result, &err) < 0 ||
	    output_write(&output, result, &render, &err) < 0)
		return fail(&err);
	return EXIT_SUCCESS;
}

const struct command report_command = {
	.name = "report",
	.summary = "which code did the samples of a recording fall in?",
	.usage = "[-i FILE] [OPTIONS]",
	.examples = "tacho report --sort srcline\n"
		    "tacho report --callers malloc\n"
		    "tacho report --format html -o report.html\n"
		    "tacho report --format folded | flamegraph.pl > flame.svg\n"
		    "tacho report --format pprof -o profile.pb.gz",
	.groups =
		(const struct option_group[]){
			{ "Input", input_option_specs, AT(playback) },
			{ "Input", symbol_option_specs, AT(playback) },
			{ "Views", report_option_specs },
			{ "Filters", filter_option_specs, AT(playback) },
			{ "Output", stack_output_option_specs, AT(output) },
			{ NULL },
		},
	.arguments_size = sizeof(struct report_arguments),
	.run = run_report,
};
