/* Groups that take turns see different moments. How far they agree shows how much that matters. */
#pragma once

#include "analysis/topdown/tree.h"

/*
 * With four counters no node is in two groups, so each group also gets the instructions, which
 * have a fixed counter. 0 or -ENOMEM.
 */
int agreement_plan(struct tables *tables, struct plan *plan);

/* In points, between the groups' values of level 1 or of IPC; NAN if they have none in common. */
double agreement_measure(const struct tree *tree, const struct measured *measured);
