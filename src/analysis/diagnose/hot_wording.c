#include "analysis/diagnose/hot_wording.h"

#include "base/figure.h"
#include "base/text.h"

/* With less of a binary's samples than this, its hottest function does not stand out. */
#define STANDING_OUT_PERCENT 15

/* Of a finding's samples; or of those with a known caller, if it has half as much of all. */
#define MAIN_CALLER_PERCENT 60
#define MAIN_KNOWN_CALLER_PERCENT 85

struct words {
	const char *summary;
	const char *advice;
};

bool finding_is_function(const struct row *finding)
{
	return text_equal(row_text(finding, "subject") ?: "", row_text(finding, "symbol") ?: " ");
}

const struct row *hot_finding_main_caller(const struct row *finding)
{
	const struct table *callers = row_find_table(finding, "callers");
	const struct row *first = table_row(callers, 0);
	double percent = row_number(first, "percent"), known = 0;

	for (size_t i = 0; i < table_length(callers); i++)
		known += row_number(table_row(callers, i), "percent");
	if (percent > MAIN_CALLER_PERCENT / 2.0 &&
	    100 * percent > MAIN_KNOWN_CALLER_PERCENT * known)
		return first;
	return percent > MAIN_CALLER_PERCENT ? first : NULL;
}

/* "parse.c:12", or else the function. */
static const char *place_of(const struct row *row, struct result *result)
{
	if (!row_text(row, "file"))
		return row_text(row, "symbol");
	return result_printf(result, "%s:%.0f", text_basename(row_text(row, "file")),
			     row_number(row, "line"));
}

/* The row of "lines" for the hottest line of @symbol, which is of the first event. */
static const struct row *hottest_line(const char *symbol, const struct result *result)
{
	const struct table *lines = result_find_table(result, "lines");
	const struct row *function =
		table_find_row(result_find_table(result, "profile"), "symbol", symbol);
	const char *file = row_text(function, "file");

	for (size_t i = 0; file && i < table_length(lines); i++) {
		const struct row *line = table_row(lines, i);

		if (row_number(line, "line") == row_number(function, "line") &&
		    text_equal(row_text(line, "file") ?: "", file))
			return line;
	}
	return NULL;
}

static struct words of_function(const struct hot_leaf *leaf, const char *share,
				const struct row *line, struct result *result)
{
	const char *symbol = hot_leaf_name(leaf);

	if (!line)
		return (struct words){
			result_printf(result, "%s has %s of the CPU samples.", symbol, share),
			result_printf(result, "Make it do less, or call it less often.%s",
				      module_is_generated(leaf->module) ?
					      "" :
					      " With debug information, tacho names the line.")
		};

	/* What the user wrote may have been inlined into a function that they never heard of. */
	const char *inner = row_text(line, "function");
	const char *inside =
		inner && !strstr(symbol, inner) ? result_printf(result, ", in %s,", inner) : "";

	return (struct words){
		result_printf(result, "%s has %s of the CPU samples, and line %.0f of %s%s has %s.",
			      symbol, share, row_number(line, "line"),
			      text_basename(row_text(line, "file")), inside,
			      figure_percent(row_number(line, "percent")).text),
		result_printf(result, "Make %s do less, or run it less often.",
			      place_of(line, result))
	};
}

static const char *hottest_part(const struct hot_groups *groups, const struct hot_group *group,
				struct result *result)
{
	const struct hot_leaf *leaf = group->hottest;
	struct figure share = figure_percent(weight_percent(leaf->weight, groups->total));

	if (!leaf->function)
		return "";
	if (group->functions == 1)
		return result_printf(result, ", in %s", hot_leaf_name(leaf));
	if (weight_percent(leaf->weight, group->weight) < STANDING_OUT_PERCENT)
		return result_printf(result, ", spread over %s functions of which none has over %s",
				     figure_count((double)group->functions).text, share.text);
	return result_printf(result, "; its hottest function, %s, has %s", hot_leaf_name(leaf),
			     share.text);
}

static const char *advise_on_binary(const struct hot_group *group, const struct row *caller,
				    struct result *result)
{
	const struct module *module = group->hottest->module;
	const char *name = module_name(module), *engine = engine_advice(name);

	if (engine)
		return caller ? "Do less there, or hand its loop to a compiled library." : engine;
	if (!module || module_is_generated(module))
		return "The notes say how to get the names of its functions.";
	if (caller)
		return result_printf(result, "Call %s less often, or give it less to do.",
				     row_text(caller, "calls") ?: name);
	if (weight_percent(group->unnamed, group->weight) > HOT_MOST_UNNAMED_PERCENT)
		return result_printf(
			result,
			"Give %s less work. To see which, get its symbols: install its "
			"debug package, pass --debuginfod, or build it with -g and do not "
			"strip it.",
			name);
	if (module_is_system(module))
		return result_printf(result, "Give %s less work.", name);
	return "Tuning one function will gain little. Do less at a higher level, or build with "
	       "profile-guided and link-time optimisation.";
}

static const char *phrase_for(const struct hot_group *group)
{
	const struct module *module = group->hottest->module;

	if (group->kind == GROUP_ACTIVITY)
		return group->hottest->activity->phrase;
	if (module_is_generated(module))
		return "Generated code without names";
	return module ? module->name : "Unknown code";
}

static struct words of_many(const struct hot_groups *groups, const struct hot_group *group,
			    const char *share, const struct row *caller, struct result *result)
{
	const struct hot_leaf *leaf = group->hottest;
	const char *most =
		weight_percent(leaf->weight, group->weight) > 50 ? hot_leaf_name(leaf) : NULL;
	const char *advice = group->kind == GROUP_ACTIVITY ?
				     activity_advice(leaf->activity, most) :
				     advise_on_binary(group, caller, result);

	return (struct words){
		result_printf(result, "%s has %s of the CPU samples%s.", phrase_for(group), share,
			      hottest_part(groups, group, result)),
		caller ? result_printf(result, "Change %s. %s", place_of(caller, result), advice) :
			 advice,
	};
}

/* Code that its user calls, but would not edit. */
static bool is_librarys(const struct hot_group *group, const struct row *line)
{
	const struct module *module = group->hottest->module;

	if (group->kind == GROUP_FUNCTION)
		return line ? row_flag(line, "system") :
			      function_is_runtime(hot_leaf_name(group->hottest));
	return group->kind == GROUP_BINARY && module && module_is_system(module) &&
	       !engine_advice(module->name);
}

/* NULL if there is nothing to add about who calls it. */
static const char *advise_on_library(const struct row *finding, const struct row *caller)
{
	if (caller && finding_is_function(finding))
		return result_printf(finding->owner,
				     "Change %s. Call it less often, or give it less to do.",
				     place_of(caller, finding->owner));
	if (!caller && row_flag(finding, "needs_stacks"))
		return "This is a library's code. Call it less often: --deep looks for its caller.";
	return finding_is_function(finding) ?
		       "This is a library's code. Call it less often, or give it less to do." :
		       NULL;
}

void hot_wording_add(const struct hot_groups *groups, const struct hot_group *group,
		     struct row *finding)
{
	struct result *result = finding->owner;
	const char *symbol = hot_leaf_name(group->hottest);
	const struct row *line = symbol ? hottest_line(symbol, result) : NULL;
	const struct row *caller = hot_finding_main_caller(finding);
	struct figure share = figure_percent(weight_percent(group->weight, groups->total));
	struct words words = group->kind == GROUP_FUNCTION ?
				     of_function(group->hottest, share.text, line, result) :
				     of_many(groups, group, share.text, caller, result);

	if (is_librarys(group, line))
		words.advice = advise_on_library(finding, caller) ?: words.advice;
	row_set_text(finding, "summary", words.summary);
	row_set_text(finding, "advice", words.advice);
	if (line) {
		row_set_text(finding, "file", row_text(line, "file"));
		row_set_integer(finding, "line", (int64_t)row_number(line, "line"));
	}
}
