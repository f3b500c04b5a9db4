/* Metrics, and the top-down tree that some of them form. */
#pragma once

#include "event/tables/tables.h"
#include "result/value.h"

#define METRIC_LEVELS_LIMIT 9

/* The text of "missing" where the table itself says that there is no such thing. */
#define METRIC_UNDEFINED "this CPU has no event for it"

struct metric_list VEC_OF(struct metric *);

struct metric {
	const char *name;	 /* the table's own: "Fetch_Latency", "tma_fetch_latency" */
	const char *key;	 /* in lower case and without "tma_", so alike in every table */
	const char *description; /* the table's; may be empty */
	const char *groups;	 /* separated by ';' */
	const char *unit;	 /* "%" for every node; NULL for a plain ratio */
	const char *origin;	 /* "intel", "linux" or "built-in" */
	const struct core_type *core;
	unsigned int level;    /* in the tree, from 1; 0 if it is no node */
	struct metric *parent; /* NULL on level 1 */

	/* These are set by metric_prepare(). */
	struct table_events events;	    /* what to count, without repeats */
	struct metric_list threshold_needs; /* the metrics that its threshold reads, itself too */
	const char *missing; /* why it cannot be computed on this CPU, with no events; or NULL */
};

/*
 * Adds @core's nodes to @nodes, each parent before its children. They come from the best table
 * that has a tree. None, if the CPU has no published method: the metric group "Stalls" is then the
 * nearest thing.
 */
int tables_topdown(struct tables *tables, const struct core_type *core, struct metric_list *nodes,
		   struct tacho_error *err);

/*
 * Adds the metric called @name, once for each core type that has it, or else the members of the
 * group @name. Letter case and "tma_" do not matter. -ENOENT, with the nearest names, if none.
 */
int tables_find_metrics(struct tables *tables, const char *name, struct metric_list *metrics,
			struct tacho_error *err);

int tables_all_metrics(struct tables *tables, struct metric_list *metrics, struct tacho_error *err);

/*
 * Parses its formulas and folds their constants. An unknown event or constant is no failure, but
 * sets @metric->missing. It may be called again.
 */
int metric_prepare(struct tables *tables, struct metric *metric, struct tacho_error *err);

/* What was measured, over one interval and one set of CPUs or tasks. */
struct metric_inputs {
	/* The scaled count, summed over an uncore PMU's instances; or an absent value. */
	struct value (*count)(void *context, const struct table_event *event);
	void *context;
	double seconds; /* of wall time; 0 if unknown */
};

/*
 * A prepared metric in its unit, so a node in percent, not clamped. Its quality is that of the
 * worst count that it used. After a division by zero it is not counted.
 */
struct value metric_evaluate(const struct metric *metric, const struct metric_inputs *inputs);

/*
 * 1 if a prepared metric is over its threshold and 0 if not. Absent if it has no threshold, or if
 * the answer hangs on a metric for which @value_of gives an absent value.
 */
struct value metric_over_threshold(const struct metric *metric,
				   struct value (*value_of)(void *context, const struct metric *),
				   void *context);

/* Adds the events whose samples show the code behind @metric, best first. There may be none. */
int metric_locate_events(struct tables *tables, const struct metric *metric,
			 struct table_events *events, struct tacho_error *err);
