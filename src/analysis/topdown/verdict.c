/* The nodes' values, their thresholds, and the one bottleneck. */
#include "analysis/topdown/agreement.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/figure.h"

/* How far, in points, level 1 may be from adding up, and a share from its range. */
#define SUM_TOLERANCE 5
#define RANGE_TOLERANCE 5

/* For a node whose table gives it none. */
#define DEFAULT_THRESHOLD 15

/* For counts from elsewhere: how long a group keeps the counters, at the usual 250 Hz. */
#define USUAL_TURN_MS 4
#define SPREAD 30 /* in points, of a share from turn to turn in a program with strong phases */
#define CAUTION 3 /* for a few groups may agree by chance */
#define LEAST_MARGIN 2
#define UNKNOWN_MARGIN 5

#define LONGER_RUN "measure a longer run or fewer levels, or use --no-multiplex"

struct evaluation {
	const struct tree *tree;
	const struct measured *measured;
};

static struct value value_of(void *context, const struct metric *metric)
{
	const struct evaluation *evaluation = context;

	vec_for_each(node, &evaluation->tree->nodes)
		if (node->metric == metric && node->chosen)
			return node->value;
	return measured_metric(evaluation->measured, metric, NULL);
}

static bool is_over(const struct node *node)
{
	return node->chosen && value_present(node->over) && node->over.number != 0;
}

static struct value over_threshold(const struct node *node, struct evaluation *evaluation)
{
	if (!value_present(node->value))
		return node->value;
	if (node->metric->threshold_needs.len)
		return metric_over_threshold(node->metric, value_of, evaluation);
	return (struct value){ node->value.number > DEFAULT_THRESHOLD &&
				       (!node->parent || is_over(node->parent)),
			       NULL, node->value.quality };
}

static bool is_plausible(const struct node *node)
{
	return fabs(node->value.number - node_percent(node)) <= RANGE_TOLERANCE;
}

static bool level_1_holds(struct tree *tree)
{
	const struct node *stray = NULL;
	double sum = 0;

	vec_for_each(node, &tree->nodes) {
		if (node->parent)
			continue;
		if (!node->chosen || !value_present(node->value))
			return false;
		sum += node->value.number;
		stray = is_plausible(node) ? stray : node;
	}
	if (stray)
		error_describe(&tree->doubt, ERANGE, "%s came out as %s", stray->metric->name,
			       figure_percent(stray->value.number).text);
	else if (fabs(sum - 100) > SUM_TOLERANCE)
		error_describe(&tree->doubt, ERANGE, "level 1 adds up to %s, not 100%%",
			       figure_percent(sum).text);
	else
		return true;
	error_remedy(&tree->doubt, "the counts disagree with the CPU's model: try --no-multiplex, "
				   "and with -i check --cpu-id and --smt");
	return false;
}

/*
 * How far off, in points, multiplexing may have left a node: the standard error of its turns, or
 * less if the groups, which saw different turns, agree.
 */
static double margin(const struct tree *tree, const struct node *node)
{
	double unseen = fmax(1 - node->basis.running_percent / 100, 0);
	double turn_ns = (double)(tree->turn_ms > 0 ? tree->turn_ms : USUAL_TURN_MS) * NS_PER_MS;
	double error = SPREAD * sqrt(unseen * turn_ns / node->basis.running_ns);

	if (node->value.quality == QUALITY_MEASURED)
		return 0;
	if (isnan(error))
		error = UNKNOWN_MARGIN;
	if (!isnan(tree->disagreement))
		error = fmin(error, fmax(error / CAUTION, tree->disagreement * CAUTION));
	return fmax(fmax(error, tree->disagreement), LEAST_MARGIN);
}

/* The largest child of @parent that is over its threshold, but for @except. */
static struct node *leader_under(const struct tree *tree, const struct node *parent,
				 const struct node *except)
{
	struct node *leader = NULL;

	vec_for_each(node, &tree->nodes)
		if (node->parent == parent && node != except && is_over(node) &&
		    is_plausible(node) && (!leader || node->value.number > leader->value.number))
			leader = node;
	return leader;
}

static bool lead_is_certain(struct tree *tree, const struct node *leader)
{
	const struct node *second = leader_under(tree, leader->parent, leader);

	if (!second || leader->value.number - second->value.number >=
			       fmax(margin(tree, leader), margin(tree, second)))
		return true;
	error_describe(
		&tree->doubt, EAGAIN,
		"%s (%s) and %s (%s) are too close to rank, as they were scaled or estimated",
		leader->metric->name, figure_percent(node_percent(leader)).text,
		second->metric->name, figure_percent(node_percent(second)).text);
	error_remedy(&tree->doubt, LONGER_RUN);
	return false;
}

static void find_bottleneck(struct tree *tree)
{
	struct node *deepest = NULL, *next;

	tree->doubt = (struct tacho_error){ 0 };
	if (!tree->nodes.len || !level_1_holds(tree))
		return;
	while ((next = leader_under(tree, deepest, NULL)) && lead_is_certain(tree, next))
		deepest = next;
	if (deepest)
		deepest->bottleneck = true;
}

/* A core is idle if all that it counted is 0. On a hybrid CPU, also if the task never came. */
static void measure_presence(struct tree *tree, const struct measured *measured, bool hybrid)
{
	bool counted = false, moved = false, refused = false;

	tree->running_ns = 0;
	vec_for_each(count, &measured->counts) {
		if (count->event->core != tree->core)
			continue;
		if (count == measured->counts.at || count->group != count[-1].group)
			tree->running_ns += fmax(count->running_ns, 0);
		counted |= value_present(count->value);
		moved |= value_present(count->value) && count->value.number > 0;
		refused |= count->value.quality == QUALITY_UNSUPPORTED;
	}
	tree->idle = !moved && (counted || (hybrid && !refused));
}

/* A core that runs retires something, though the 8 bits of Intel's shares may round that to 0. */
static bool retired_nothing(const struct tree *tree)
{
	vec_for_each(node, &tree->nodes) {
		if (!node->chosen || !node_is(node, "retiring"))
			continue;
		vec_for_each(event, &node->metric->events)
			if ((*event)->role == ROLE_SLOTS_SHARE)
				return false;
		if (value_present(node->value))
			return node->value.number == 0;
		return !node->basis.lacking && !node->metric->missing;
	}
	return false;
}

/* Events that are held at 0 would read as a core that is stalled in every slot. */
static void withhold_silent(struct tree *tree)
{
	if (tree->idle || !retired_nothing(tree))
		return;
	vec_for_each(node, &tree->nodes) {
		node->value = node->over = (struct value){ .quality = QUALITY_NOT_COUNTED };
		node->basis.cause = "the core ran, yet its events counted no retired operation";
		node->basis.remedy =
			"a hypervisor may let events open and hold them at 0: use a type "
			"of VM that exposes the whole PMU, or bare metal";
	}
}

void topdown_evaluate(struct topdown *topdown, const struct measured *measured)
{
	topdown->measured = measured;
	vec_for_each(tree, &topdown->trees) {
		struct evaluation evaluation = { tree, measured };

		vec_for_each(node, &tree->nodes) {
			node->bottleneck = false;
			if (node->chosen && !node->settled)
				node->value = measured_metric(measured, node->metric, &node->basis);
		}
		vec_for_each(node, &tree->nodes)
			if (node->chosen && (!node->settled || !value_present(node->over)))
				node->over = over_threshold(node, &evaluation);
		if (!tree->nodes.len || !tree->nodes.at[0].settled) {
			measure_presence(tree, measured, topdown->trees.len > 1);
			tree->disagreement = agreement_measure(tree, measured);
			withhold_silent(tree);
		}
		find_bottleneck(tree);
	}
}

const struct node *topdown_bottleneck(const struct topdown *topdown)
{
	const struct node *found = NULL;
	double longest = -1;

	vec_for_each(tree, &topdown->trees) {
		vec_for_each(node, &tree->nodes) {
			if (node->bottleneck && tree->running_ns > longest) {
				found = node;
				longest = tree->running_ns;
			}
		}
	}
	return found;
}
