/* Loading the trees, and planning what to count for them. */
#include "analysis/topdown/tree.h"

#include "analysis/topdown/agreement.h"
#include "base/error.h"
#include "host/files.h"
#include "host/pmu.h"

/* Depth first, as a tree is read. There is room for all, so no node moves. */
static void add_children(struct tree *tree, const struct metric_list *metrics, struct node *parent)
{
	vec_for_each(metric, metrics) {
		if ((*metric)->parent != (parent ? parent->metric : NULL))
			continue;

		struct node *node = &tree->nodes.at[tree->nodes.len++];

		*node = (struct node){ *metric, parent, .value.quality = QUALITY_NOT_COUNTED };
		add_children(tree, metrics, node);
	}
}

static int load_stalls(struct tables *tables, struct tree *tree, struct tacho_error *err)
{
	auto_vec struct metric_list metrics = { 0 };
	int status = tables_find_metrics(tables, "Stalls", &metrics, err);

	if (status == -ENOENT)
		return 0;
	vec_for_each(metric, &metrics) {
		if (status < 0 || (*metric)->core != tree->core)
			continue;
		status = vec_push(&tree->stalls, *metric) < 0 ?
				 error_no_memory(err) :
				 metric_prepare(tables, *metric, err);
	}
	return status;
}

static int load_tree(struct topdown *topdown, const struct core_type *core, struct tacho_error *err)
{
	auto_vec struct metric_list metrics = { 0 };
	struct tree *tree = vec_extend(&topdown->trees, 1);

	if (!tree)
		return error_no_memory(err);
	tree->core = core;

	int status = tables_topdown(topdown->tables, core, &metrics, err);

	if (status < 0)
		return status;
	if (!metrics.len)
		return load_stalls(topdown->tables, tree, err);
	if (vec_reserve(&tree->nodes, metrics.len) < 0)
		return error_no_memory(err);
	add_children(tree, &metrics, NULL);
	return 0;
}

static int check_known(const struct topdown *topdown, struct tacho_error *err)
{
	vec_for_each(tree, &topdown->trees)
		if (tree->nodes.len || tree->stalls.len)
			return 0;
	error_describe(err, ENOENT, "no top-down method is known for the CPU %s",
		       tables_cpu_id(topdown->tables));
	error_remedy(err, "`tacho tables fetch` may find one; `tacho stat` gives CPI on any CPU");
	return -ENOENT;
}

int topdown_open(const struct topdown_options *options, struct topdown **opened,
		 struct tacho_error *err)
{
	auto_topdown struct topdown *topdown = calloc(1, sizeof(*topdown));

	if (!topdown || advice_load(&topdown->advice) < 0)
		return error_no_memory(err);
	topdown->options = *options;

	int status = tables_open(&options->tables, &topdown->tables, err);

	if (status < 0)
		return status;
	vec_for_each(core, tables_core_types(topdown->tables))
		status = status ?: load_tree(topdown, *core, err);
	status = status ?: check_known(topdown, err) ?: topdown_choose(topdown, err);
	if (status == 0)
		*opened = take_pointer(topdown);
	return status;
}

void topdown_free(struct topdown *topdown)
{
	vec_for_each(tree, &topdown->trees) {
		vec_free(&tree->nodes);
		vec_free(&tree->stalls);
	}
	vec_free(&topdown->trees);
	advice_free(&topdown->advice);
	if (topdown->tables)
		tables_close(topdown->tables);
	free(topdown);
}

struct tables *topdown_tables(const struct topdown *topdown)
{
	return topdown->tables;
}

int node_prepare(struct topdown *topdown, const struct node *node, struct tacho_error *err)
{
	int status = metric_prepare(topdown->tables, node->metric, err);

	vec_for_each(needed, &node->metric->threshold_needs)
		status = status ?: metric_prepare(topdown->tables, *needed, err);
	return status;
}

/* A threshold may read a deeper node, which is not worth counters of its own. */
static int want_node(struct topdown *topdown, const struct node *node, struct metric_list *metrics,
		     struct tacho_error *err)
{
	int status = node_prepare(topdown, node, err);

	if (status < 0)
		return status;
	status = vec_push(metrics, node->metric);
	vec_for_each(needed, &node->metric->threshold_needs)
		if (!(*needed)->level && !node->metric->missing)
			status = status ?: vec_push(metrics, *needed);
	return status < 0 ? error_no_memory(err) : 0;
}

/* Every core PMU starts with the kernel's tick. 0 if it is not known. */
static int64_t read_turn_ms(void)
{
	auto_call(pmus_free) struct pmus pmus = { 0 };
	const struct pmu_list *cores = pmus_cores(&pmus);
	int64_t ms = 0;

	if (cores && cores->len)
		host_read_number(&ms, HOST_SYS,
				 "bus/event_source/devices/%s/perf_event_mux_interval_ms",
				 cores->at[0]->name);
	return ms;
}

int topdown_plan(struct topdown *topdown, const struct plan_options *options, struct plan *plan,
		 struct tacho_error *err)
{
	auto_vec struct metric_list metrics = { 0 };
	int status = 0;

	vec_for_each(tree, &topdown->trees) {
		tree->turn_ms = options->live ? read_turn_ms() : 0;
		vec_for_each(node, &tree->nodes)
			if (node->chosen && !node->settled)
				status = status ?: want_node(topdown, node, &metrics, err);
		vec_for_each(metric, &tree->stalls)
			if (vec_push(&metrics, *metric) < 0)
				return error_no_memory(err);
	}
	status = status ?: plan_metrics(topdown->tables, &metrics, options, plan, err);
	if (status == 0 && agreement_plan(topdown->tables, plan) < 0)
		return error_no_memory(err);
	return status;
}

bool topdown_drill(struct topdown *topdown)
{
	bool deeper = false;

	vec_for_each(tree, &topdown->trees) {
		vec_for_each(node, &tree->nodes) {
			node->settled = node->chosen;
			if (!node->chosen && node->parent && node->parent->bottleneck &&
			    !tree->doubt.code)
				deeper = node->chosen = true;
		}
	}
	return deeper;
}
