/* The findings and notes of all the rows. */
#include "analysis/topdown/tree.h"
#include "base/figure.h"

#define NAMED_NODES 3

static const char *path_to(const struct node *node, struct result *result)
{
	struct figure share = figure_percent(node_percent(node));

	if (!node->parent)
		return result_printf(result, "%s is %s of the pipeline's slots", node->metric->name,
				     share.text);
	return result_printf(result, "%s, %s%s %s", path_to(node->parent, result),
			     node->parent->parent ? "" : "led by ", node->metric->name, share.text);
}

static const char *evidence(const struct topdown *topdown, const struct tree *tree,
			    const struct node *node, struct result *result)
{
	const char *cores =
		topdown->trees.len > 1 ? result_printf(result, "On %s, ", tree->core->pmu) : "";

	if (tree->periods == 1 && node->bottleneck)
		return result_printf(result, "%s%s.", cores, path_to(node, result));
	return result_printf(result,
			     "%s%s is the bottleneck in %zu of %zu %s, costing %s on average.",
			     cores, node->metric->name, node->times_bottleneck, tree->periods,
			     topdown->period_name ?: "runs",
			     figure_percent(node->cost_sum / (double)node->times_bottleneck).text);
}

/* The part of the running time that @tree's rows stand for. */
static double weight_of(const struct topdown *topdown, const struct tree *tree)
{
	double total_ns = 0;

	vec_for_each(each, &topdown->trees)
		total_ns += each->running_ns;
	return !topdown->period_name && total_ns > 0 ? tree->running_ns / total_ns : 1;
}

static void add_finding(const struct topdown *topdown, const struct tree *tree,
			const struct node *node, double running_percent, struct result *result)
{
	const char *means = advice_inherited(&topdown->advice, node->metric, "means");
	struct row *row = result_add_finding(
		result,
		&(struct finding){
			.kind = "topdown",
			.summary =
				result_printf(result, "%s %s",
					      evidence(topdown, tree, node, result), means ?: ""),
			.advice = advice_inherited(&topdown->advice, node->metric, "advice"),
			.percent = node->cost_sum / (double)tree->periods *
				   weight_of(topdown, tree) * running_percent / 100,
			.quality = tree->periods == 1 && node->bottleneck ? node->value.quality :
									    QUALITY_ESTIMATED,
		});

	row_set_text(row, "node", node->metric->name);
}

static bool lacks_alike(const struct node *a, const struct node *b)
{
	return a->lack.code && !a->ever_measured && text_equal(a->lack.message, b->lack.message);
}

/* One note for the nodes that share a cause. */
static void note_lack(const struct tree *tree, const struct node *first, struct result *result)
{
	const char *names = "";
	size_t count = 0;

	vec_for_each(node, &tree->nodes) {
		if (!lacks_alike(node, first))
			continue;
		if (node < first)
			return;
		if (count++ < NAMED_NODES)
			names = result_printf(result, "%s%s%s", names, *names ? ", " : "",
					      node->metric->name);
	}
	if (count > NAMED_NODES)
		names = result_printf(result, "%s and %zu more", names, count - NAMED_NODES);
	result_note(result, result_printf(result, "No value for %s.", names), first->lack.message,
		    first->lack.remedy);
}

static void note_doubt(const struct topdown *topdown, const struct tree *tree,
		       struct result *result)
{
	const char *summary = "No bottleneck is named.";

	if (tree->periods > 1)
		summary = result_printf(
			result, "The verdict is withheld or cut short in %zu of %zu %s.",
			tree->doubted_periods, tree->periods, topdown->period_name ?: "runs");
	else
		vec_for_each(node, &tree->nodes)
			if (node->bottleneck)
				summary = result_printf(result, "No bottleneck is named below %s.",
							node->metric->name);
	if (topdown->trees.len > 1)
		summary = result_printf(result, "%s: %s", tree->core->pmu, summary);
	result_note(result, summary, tree->first_doubt.message, tree->first_doubt.remedy);
}

static void note_depth(const struct topdown *topdown, const struct tree *tree,
		       struct result *result)
{
	unsigned int depth = 0;
	bool wanted_deeper = false;

	vec_for_each(node, &tree->nodes)
		depth = max_of(depth, node->metric->level);
	vec_for_each(node, &tree->nodes)
		wanted_deeper |= node->settled && node->bottleneck && node->metric->level == depth;
	wanted_deeper |=
		topdown->options.level > max_of(depth, (unsigned int)TOPDOWN_DEFAULT_LEVEL);
	if (!wanted_deeper || topdown->options.what_there_is ||
	    !text_equal(tree->nodes.at[0].metric->origin, "built-in"))
		return;
	result_note(
		result, result_printf(result, "The tree ends at level %u.", depth),
		"the built-in model goes no deeper",
		"`tacho tables fetch` gets the vendor's tables, with all the levels they define");
}

static void add_notes(const struct topdown *topdown, const struct tree *tree, struct result *result)
{
	if (!tree->nodes.len) {
		result_note(result, "There is no top-down tree, only CPI and stall shares.",
			    tree->core->method_note ?: "no top-down method is known for this CPU",
			    "`tacho record` shows where the cycles go");
		return;
	}
	if (tree->doubted_periods)
		note_doubt(topdown, tree, result);
	vec_for_each(node, &tree->nodes)
		if (lacks_alike(node, node))
			note_lack(tree, node, result);
	note_depth(topdown, tree, result);
	if (tree->core->method_note && tree->periods)
		result_note(result, "The method has a limit on this CPU.", tree->core->method_note,
			    NULL);
}

void topdown_conclude(const struct topdown *topdown, double running_percent, bool problems_only,
		      struct result *result)
{
	struct table *findings = result_table(result, "findings");
	size_t first = table_length(findings), periods = 0;

	vec_for_each(tree, &topdown->trees) {
		vec_for_each(node, &tree->nodes)
			if (node->times_bottleneck &&
			    !(problems_only && node_is(node_root(node), "retiring")))
				add_finding(topdown, tree, node, running_percent, result);
		add_notes(topdown, tree, result);
		periods += tree->periods;
	}
	if (!periods)
		result_note(result, "There is nothing to analyse.",
			    "nothing ran on the measured CPUs, or their counters do not move",
			    "measure while the program works; `tacho doctor` checks the counters");
	table_sort_descending(findings, first, "percent");
}

void topdown_note_user_only(const struct tally *tally, struct result *result)
{
	vec_for_each(count, &tally->counts) {
		if (count->user_only) {
			result_note(result, "The tree covers user space only.", count->gap.cause,
				    count->gap.remedy);
			return;
		}
	}
}
