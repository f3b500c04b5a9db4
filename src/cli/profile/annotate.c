#include "analysis/explore/annotate.h"
#include "base/error.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/profile/browse.h"
#include "cli/profile/report.h"
#include "cli/profile/syntax.h"

struct arguments {
	struct playback_options playback;
	struct output_options output;
	struct annotate_options annotate;
	const char *percent;
	bool whole;
	bool ignored;
};

#define AT(member) offsetof(struct arguments, member)

static const struct option_spec view_options[] = {
	{ "symbol", 's', "FUNCTION", option_text, AT(annotate.symbol),
	  "the function of this name, or else those with it in their name" },
	{ "percent-limit", 0, "PERCENT", option_text, AT(percent),
	  "without a name: the functions with at least this share (1)" },
	{ "all", 0, NULL, option_flag, AT(whole),
	  "in text: every such function, and its cold lines and instructions too" },
	{ "stdio", 0, NULL, option_flag, AT(ignored) },
	{ "stdio2", 0, NULL, option_flag, AT(ignored) },
	{ NULL },
};

static const struct option_group groups[] = {
	{ "Input", input_option_specs, AT(playback) },
	{ "Input", symbol_option_specs, AT(playback) },
	{ "Code", view_options, 0 },
	{ "Code", syntax_option_specs, AT(annotate.syntax) },
	{ "Filters", filter_option_specs, AT(playback) },
	{ "Output", output_option_specs, AT(output) },
	{ NULL },
};

static int settle(struct arguments *arguments, char **words, struct tacho_error *err)
{
	struct annotate_options *options = &arguments->annotate;

	if (*words && !options->symbol)
		options->symbol = *words++;
	if (*words)
		return error_set(err, EINVAL, "unexpected argument '%s': name one function",
				 *words);
	options->percent = ANNOTATE_DEFAULT_PERCENT;
	if (arguments->percent && option_percent(&options->percent, arguments->percent, err) < 0) {
		error_context(err, "--percent-limit");
		return -EINVAL;
	}
	return 0;
}

static int annotate(struct playback *playback, const struct annotate_options *options,
		    struct result *result, struct tacho_error *err)
{
	auto_call(hotspots_free) struct hotspots hotspots = { 0 };
	int status =
		playback_open(playback, err) ?: browse_collect(playback, &hotspots, result, err);

	return status ?: annotate_add_functions(&hotspots, options, result, err);
}

static int run(void *parsed, char **words)
{
	struct arguments *arguments = parsed;
	auto_playback struct playback playback = { 0 };
	auto_result struct result *result = NULL;
	auto_output struct output output = { 0 };
	struct tacho_error err;

	if (settle(arguments, words, &err) < 0 ||
	    playback_prepare(&playback, &arguments->playback, &err) < 0)
		return fail_usage(&err);

	int stored = playback_read_result(&playback, &result, &err);

	if (stored > 0 && (arguments->annotate.symbol || !result_find_table(result, "functions"))) {
		error_describe(&err, EINVAL, "%s is a result, from which no code can be chosen",
			       playback.path);
		error_remedy(&err, "give the recording that it was made from");
		return fail_usage(&err);
	}
	if (stored == 0)
		result = result_new("annotate");
	if (stored < 0 || playback_check_output(&playback, arguments->output.path, &err) < 0 ||
	    output_open(&output, &arguments->output, false, &err) < 0 ||
	    (!stored && annotate(&playback, &arguments->annotate, result, &err) < 0) ||
	    output_write(&output, result, &(struct render_options){ .whole = arguments->whole },
			 &err) < 0)
		return fail(&err);
	return EXIT_SUCCESS;
}

const struct command annotate_command = {
	.name = "annotate",
	.summary = "which lines and instructions of a function are hot?",
	.usage = "[-i FILE] [OPTIONS] [FUNCTION]",
	.examples = "tacho annotate\n"
		    "tacho annotate -M intel --all parse_line",
	.groups = groups,
	.arguments_size = sizeof(struct arguments),
	.run = run,
};
