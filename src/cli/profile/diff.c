#include "analysis/diff/diff.h"

#include "base/error.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/profile/report.h"

#define EXIT_REGRESSION 1

struct limit {
	bool set;
	double percent;
};

struct diff_arguments {
	struct playback_options playback;
	struct output_options output;
	struct profile_keys keys;
	struct limit fail_above;
	size_t rows;
};

static int option_limit(void *field, const char *text, struct tacho_error *err)
{
	struct limit *limit = field;

	limit->set = true;
	return option_percent(&limit->percent, text, err);
}

#define AT(member) offsetof(struct diff_arguments, member)

static const struct option_spec diff_option_specs[] = {
	{ "fail-above", 0, "PERCENT", option_limit, AT(fail_above),
	  "exit with 1 if a cost grew by more than PERCENT, and more than noise" },
	{ "sort", 's', "KEYS", option_keys, AT(keys),
	  "match recordings by symbol (the default), comm, dso, srcline, srcfile or wait" },
	{ "rows", 0, "N", option_rows, AT(rows),
	  "rows of text for each ranking, or all (default 12)" },
	{ NULL },
};

static struct profile_options choose_profile(const struct diff_arguments *arguments)
{
	const struct format *format = arguments->output.format;
	bool with_tree = format && format != &format_text && format != &format_csv;

	return (struct profile_options){
		.keys = arguments->keys,
		.order = PROFILE_SELF_ONLY,
		.tree = with_tree ? PROFILE_TREE_OF_FUNCTIONS : PROFILE_NO_TREE,
		.with_callers = with_tree,
		.with_inlined = with_tree,
	};
}

/* Gives the exit status. */
static int load(const struct diff_arguments *arguments, const char *path, struct result **result)
{
	struct playback_options options = arguments->playback;
	auto_playback struct playback playback = { 0 };
	struct tacho_error err;

	options.path = path;
	if (playback_prepare(&playback, &options, &err) < 0)
		return fail_usage(&err);

	int stored = playback_read_result(&playback, result, &err);

	if (stored > 0 && (arguments->keys.count || playback_filters_samples(&options)))
		return playback_refuse_result(&playback);
	if (stored == 0)
		*result = result_new("report");
	if (stored < 0 || playback_check_output(&playback, arguments->output.path, &err) < 0 ||
	    (!stored && report_recording(&playback, choose_profile(arguments), *result, &err) < 0))
		return fail(&err);
	return EXIT_SUCCESS;
}

static int run_diff(void *context, char **words)
{
	const struct diff_arguments *arguments = context;
	auto_result struct result *before = NULL;
	auto_result struct result *after = NULL;
	auto_result struct result *result = result_new("diff");
	auto_playback struct playback events = { 0 };
	auto_output struct output output = { 0 };
	struct tacho_error err;

	if (words[0] && words[1] && words[2]) {
		error_describe(&err, EINVAL, "diff compares two files, and '%s' is a third",
			       words[2]);
		return fail_usage(&err);
	}
	if (playback_prepare(&events, &arguments->playback, &err) < 0)
		return fail_usage(&err);

	/* As in perf. */
	const char *first = words[0] && words[1] ? words[0] : "perf.data.old";
	const char *second = words[0] ? words[1] ?: words[0] : "perf.data";
	int status = load(arguments, first, &before) ?: load(arguments, second, &after);
	struct diff_options options = {
		.fail_above = arguments->fail_above.set ? arguments->fail_above.percent : NAN,
		.all_keys = arguments->keys.count > 0,
		.filter = &events.filter,
	};

	if (status != EXIT_SUCCESS)
		return status;
	if (diff_results((struct diff_input){ first, before }, (struct diff_input){ second, after },
			 &options, result, &err) < 0 ||
	    output_open(&output, &arguments->output, false, &err) < 0 ||
	    output_write(&output, result, &(struct render_options){ .rows = arguments->rows },
			 &err) < 0)
		return fail(&err);
	return diff_failed(result) ? EXIT_REGRESSION : EXIT_SUCCESS;
}

const struct command diff_command = {
	.name = "diff",
	.summary = "what changed between two recordings or results, and is it more than noise?",
	.usage = "[OPTIONS] [[BEFORE] AFTER]    (default: perf.data.old perf.data)",
	.examples = "tacho diff old.data new.data\n"
		    "tacho stat -r 5 --format json -o new.json ./app\n"
		    "tacho diff --fail-above 5 old.json new.json",
	.groups =
		(const struct option_group[]){
			{ "Comparing", diff_option_specs },
			{ "Filters", filter_option_specs, AT(playback) },
			{ "Symbols", symbol_option_specs, AT(playback) },
			{ "Output", stack_output_option_specs, AT(output) },
			{ NULL },
		},
	.arguments_size = sizeof(struct diff_arguments),
	.run = run_diff,
};
