/* What the parts of a top-down analysis share. */
#pragma once

#include "analysis/topdown/advice.h"
#include "analysis/topdown/topdown.h"
#include "base/text.h"

struct node {
	struct metric *metric;
	struct node *parent;
	bool chosen;
	bool named;		  /* by --nodes, so it is shown whatever its value */
	bool settled;		  /* by an earlier run of --drilldown */
	const char *sample_event; /* its name; "" if it has none, NULL until first asked for */

	/* Of the last evaluation. */
	struct value value, over;
	struct measured_basis basis;
	bool bottleneck;

	/* Of all the rows that were added. */
	bool ever_measured;
	struct tacho_error lack; /* why it once had no value; code 0 if it always had one */
	size_t times_bottleneck;
	double cost_sum; /* in percent, of those times */
};

/* One type of core. */
struct tree {
	const struct core_type *core;
	struct VEC_OF(struct node) nodes; /* each before its children */
	struct metric_list stalls;	  /* in place of nodes, if the CPU has no method */
	int64_t turn_ms;     /* for which the kernel leaves a group on the counters; 0 if unknown */
	double disagreement; /* see agreement.h
			      */
	double running_ns;   /* how long the target was on these cores */
	bool idle;	     /* in the last evaluation, nothing ran on them */
	struct tacho_error doubt; /* why that names no bottleneck, or no deeper one */
	size_t periods, doubted_periods;
	struct tacho_error first_doubt;
};

struct topdown {
	struct tables *tables;
	struct topdown_options options;
	struct VEC_OF(struct tree) trees;
	struct advice_book advice;
	const struct measured *measured; /* of the last evaluation */
	const char *period_name; /* "intervals", "cores"...; NULL if the rows are not split */
};

/* choose.c: applies the level and --nodes. */
int topdown_choose(struct topdown *topdown, struct tacho_error *err);

/* tree.c: readies a node's formulas, and those that its threshold reads. */
int node_prepare(struct topdown *topdown, const struct node *node, struct tacho_error *err);

/* verdict.c: the bottleneck of the type of core that ran longest, or NULL. */
const struct node *topdown_bottleneck(const struct topdown *topdown);

/* The formulas are estimates, and may leave the range of a percentage. */
static inline double node_percent(const struct node *node)
{
	return value_present(node->value) ? fmin(fmax(node->value.number, 0), 100) : NAN;
}

static inline bool node_is(const struct node *node, const char *key)
{
	return text_equal(node->metric->key, key);
}

static inline const struct node *node_root(const struct node *node)
{
	return node->parent ? node_root(node->parent) : node;
}
