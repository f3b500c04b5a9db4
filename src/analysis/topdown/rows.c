/* The rows of an evaluation. */
#include "analysis/topdown/tree.h"
#include "base/error.h"

static const char *period_name(const struct tally *label)
{
	static const char *const names[] = {
		[SPLIT_CPU] = "CPUs",	    [SPLIT_CORE] = "cores", [SPLIT_DIE] = "dies",
		[SPLIT_SOCKET] = "sockets", [SPLIT_NODE] = "nodes", [SPLIT_THREAD] = "threads",
	};

	if (!isnan(label->time))
		return "intervals";
	return label->run ? "runs" : names[label->scope.split];
}

static void note_lack(struct node *node)
{
	const struct measured_basis *basis = &node->basis;

	if (node->metric->missing) {
		error_describe(&node->lack, ENOENT, "%s", node->metric->missing);
	} else if (basis->cause) {
		error_describe(&node->lack, ENODATA, "%s", basis->cause);
		error_remedy(&node->lack, "%s", basis->remedy ?: "");
	} else if (basis->lacking) {
		error_describe(&node->lack, ENODATA, "there is no count of %s",
			       basis->lacking->name);
		error_remedy(&node->lack, "--print-perf-command gives the events to count");
	} else {
		error_describe(&node->lack, EDOM, "the formula divides by a count of 0");
	}
}

static void label_row(const struct topdown *topdown, const struct tree *tree,
		      const struct tally *label, struct row *row)
{
	tally_label_row(label, row);
	if (topdown->trees.len > 1)
		row_set_text(row, "pmu", tree->core->pmu);
}

static void fill_row(const struct topdown *topdown, const struct node *node, struct row *row)
{
	const struct metric *metric = node->metric;

	row_set_text(row, "node", metric->name);
	row_set_text(row, "key", metric->key);
	row_set_count(row, "level", metric->level);
	row_set_text(row, "parent", metric->parent ? metric->parent->name : NULL);
	row_set_real(row, "percent", node_percent(node));
	if (value_present(node->value) && node->value.number != node_percent(node))
		row_set_real(row, "raw_percent", node->value.number);
	if (value_present(node->over))
		row_set_flag(row, "over_threshold", node->over.number != 0);
	else
		row_set_null(row, "over_threshold");
	row_set_flag(row, "bottleneck", node->bottleneck);
	row_set_text(row, "quality", quality_name(node->value.quality));
	row_set_real(row, "running_percent",
		     value_present(node->value) ? node->basis.running_percent : NAN);
	if (node->named)
		row_set_flag(row, "requested", true);
	if (!topdown->period_name)
		row_set_text(row, "description",
			     advice_text(&topdown->advice, metric, "means") ?: metric->description);
}

/* The first that the tables name. A broken one is for --locate to report. */
static const char *sample_event(struct topdown *topdown, struct node *node)
{
	auto_vec struct table_events events = { 0 };

	if (!node->sample_event) {
		metric_locate_events(topdown->tables, node->metric, &events, NULL);
		node->sample_event = events.len ? events.at[0]->name : "";
	}
	return *node->sample_event ? node->sample_event : NULL;
}

/* A deep node may be counted in other units, and exceed the stall that it explains. */
static double cost_of(const struct node *node)
{
	double above = node->parent ? cost_of(node->parent) : 100;

	return strstr(node->metric->groups, "PartOfParent") ? node_percent(node) * above / 100 :
							      fmin(node_percent(node), above);
}

static void add_tree(struct topdown *topdown, struct tree *tree, const struct tally *label,
		     struct result *result)
{
	vec_for_each(node, &tree->nodes) {
		bool present = value_present(node->value);

		if (!node->chosen ||
		    (!present && topdown->options.what_there_is && node->parent && !node->named))
			continue;

		struct row *row = table_add_row(result_table(result, "topdown"));

		label_row(topdown, tree, label, row);
		/* Here "node" is the tree's. */
		if (label->scope.split == SPLIT_NODE)
			row_set_real(row, "numa_node", row_number(row, "node"));
		fill_row(topdown, node, row);
		if (row_flag(row, "over_threshold"))
			row_set_text(row, "sample_event", sample_event(topdown, node));
		node->ever_measured |= present;
		if (!present && !tree->idle)
			note_lack(node);
		node->times_bottleneck += node->bottleneck;
		node->cost_sum += node->bottleneck ? cost_of(node) : 0;
	}
	vec_for_each(metric, &tree->stalls)
		label_row(topdown, tree, label,
			  result_add_metric(result, (*metric)->name,
					    measured_metric(topdown->measured, *metric, NULL)));
	tree->periods += !tree->idle;
	if (tree->doubt.code && !tree->doubted_periods++)
		tree->first_doubt = tree->doubt;
}

void topdown_add_rows(struct topdown *topdown, const struct tally *label, struct result *result)
{
	bool any_busy = false;

	topdown->period_name = period_name(label) ?: topdown->period_name;
	result_table(result, "topdown");
	vec_for_each(tree, &topdown->trees)
		any_busy |= !tree->idle;
	vec_for_each(tree, &topdown->trees)
		if (!tree->idle || (!any_busy && tree == topdown->trees.at))
			add_tree(topdown, tree, label, result);
}

void topdown_describe(const struct topdown *topdown, struct result *result)
{
	struct table *table = result_table(result, "method");
	double total_ns = 0;

	vec_for_each(tree, &topdown->trees)
		total_ns += tree->running_ns;
	vec_for_each(tree, &topdown->trees) {
		struct row *row = table_add_row(table);

		row_set_text(row, "cpu_id", tables_cpu_id(topdown->tables));
		row_set_text(row, "core_name", tree->core->name);
		row_set_flag(row, "smt", tables_smt(topdown->tables));
		row_set_text(row, "tables",
			     tree->nodes.len ? tree->nodes.at[0].metric->origin : NULL);
		if (topdown->trees.len == 1)
			continue;
		row_set_text(row, "pmu", tree->core->pmu);
		if (!topdown->period_name)
			row_set_real(row, "time_percent", 100 * tree->running_ns / total_ns);
	}
}
