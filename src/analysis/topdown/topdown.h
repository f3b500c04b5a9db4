/*
 * Which part of the pipeline is the bottleneck. An analysis goes
 *
 *	topdown_open, topdown_plan, (topdown_evaluate, topdown_add_rows) for each tally,
 *	topdown_conclude
 */
#pragma once

#include "capture/tally.h"
#include "event/measured.h"
#include "event/plan.h"

#define TOPDOWN_DEFAULT_LEVEL 2

/* The status for a mistake in the choice of nodes. */
#define TOPDOWN_BAD_REQUEST (-EBADRQC)

struct topdown_options {
	struct tables_options tables;
	unsigned int level; /* the deepest that is wanted */
	const char *nodes;  /* as --nodes takes them; or NULL */
	bool what_there_is; /* nodes whose events were not counted are left out in silence */
};

struct topdown;

/* Fails if nothing is known of the CPU. */
int topdown_open(const struct topdown_options *options, struct topdown **opened,
		 struct tacho_error *err);
void topdown_free(struct topdown *topdown);
DEFINE_RELEASE(struct topdown, topdown_free)
#define auto_topdown auto_release(topdown_free)

/* Adds the groups that the chosen nodes need, but for those that have been settled. */
int topdown_plan(struct topdown *topdown, const struct plan_options *options, struct plan *plan,
		 struct tacho_error *err);

/* For capture/take.h. */
struct tables *topdown_tables(const struct topdown *topdown);

/* Computes the chosen nodes, and judges them. */
void topdown_evaluate(struct topdown *topdown, const struct measured *measured);

/*
 * Settles the nodes evaluated so far, and chooses the bottleneck's children.
 * False if it has none.
 */
bool topdown_drill(struct topdown *topdown);

/* Adds what was last evaluated to "topdown" and "metrics", as the rows of @label's scope. */
void topdown_add_rows(struct topdown *topdown, const struct tally *label, struct result *result);

/* Fills "method": the CPU, and whose tree it is. */
void topdown_describe(const struct topdown *topdown, struct result *result);

/*
 * Adds the notes, and a "topdown" finding for each bottleneck of the rows added so far. Its cost
 * is its part of @running_percent. With @problems_only, useful work is not a finding.
 */
void topdown_conclude(const struct topdown *topdown, double running_percent, bool problems_only,
		      struct result *result);

/* Notes it if the tally's counts had to leave the kernel out. */
void topdown_note_user_only(const struct tally *tally, struct result *result);
