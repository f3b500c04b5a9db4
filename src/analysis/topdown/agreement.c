#include "analysis/topdown/agreement.h"

#define FEW_COUNTERS 4

/* Intel's fixed counters, and the codes that they take. */
#define FIXED_COUNTERS 3
#define INSTRUCTIONS_COUNTER 0
#define INSTRUCTIONS_CODE 0xc0
#define CYCLES_CODE 0x3c

#define SMALLEST_WITNESS_PERCENT 5 /* a smaller node says little of the phases */
#define LEADER_PERCENT 50	   /* its typical share, which changes about as much as IPC */

static bool needs_ipc(const struct core_type *core)
{
	return core && core->counters <= FEW_COUNTERS && core->fixed_counters == FIXED_COUNTERS;
}

static bool is_cycles(const struct table_event *event)
{
	return event->config == CYCLES_CODE && !event->user_only && !event->kernel_only;
}

static bool can_add_ipc(const struct plan_group *group)
{
	bool has_cycles = false;

	vec_for_each(event, &group->events) {
		if ((*event)->fixed_counter == INSTRUCTIONS_COUNTER)
			return false;
		has_cycles |= is_cycles(*event);
	}
	return has_cycles && needs_ipc(group->core);
}

int agreement_plan(struct tables *tables, struct plan *plan)
{
	const struct table_event *event;

	vec_for_each(group, plan)
		if (plan->len > 1 && can_add_ipc(group) &&
		    tables_find_event(tables, "INST_RETIRED.ANY", group->core, &event, NULL) == 0 &&
		    vec_push(&group->events, event) < 0)
			return -ENOMEM;
	return 0;
}

static double ipc_of(const struct measured *group, const struct core_type *core)
{
	double instructions = NAN, cycles = NAN;

	vec_for_each(count, &group->counts) {
		const struct table_event *event = count->event;

		if (event->core != core || !value_present(count->value))
			continue;
		if (is_cycles(event) && count->value.number > 0)
			cycles = count->value.number;
		if (event->config == INSTRUCTIONS_CODE && !event->user_only && !event->kernel_only)
			instructions = count->value.number;
	}
	return instructions / cycles;
}

static double share_of(const struct measured *group, const struct node *node)
{
	struct value value = measured_metric(group, node->metric, NULL);

	return value_present(value) ? value.number : NAN;
}

/* NAN unless two groups have a value. */
struct range {
	double width, highest;
};

/* Of @node, or for NULL of IPC, in the groups that give it by themselves. */
static struct range range_of(const struct tree *tree, const struct node *node,
			     const struct measured *measured)
{
	double lowest = NAN, highest = NAN;
	size_t groups = 0;

	for (size_t first = 0, end = 0; first < measured->counts.len; first = end) {
		while (end < measured->counts.len &&
		       measured->counts.at[end].group == measured->counts.at[first].group)
			end++;

		struct measured group = { { measured->counts.at + first, end - first },
					  measured->seconds };
		double value = node ? share_of(&group, node) : ipc_of(&group, tree->core);

		lowest = fmin(lowest, value);
		highest = fmax(highest, value);
		groups += !isnan(value);
	}
	return (struct range){ groups > 1 ? highest - lowest : NAN, highest };
}

double agreement_measure(const struct tree *tree, const struct measured *measured)
{
	double points = NAN;

	if (needs_ipc(tree->core)) {
		struct range ipc = range_of(tree, NULL, measured);

		points = LEADER_PERCENT * ipc.width / ipc.highest;
	}
	vec_for_each(node, &tree->nodes)
		if (node->chosen && !node->parent && node->value.number > SMALLEST_WITNESS_PERCENT)
			points = fmax(points, range_of(tree, node, measured).width);
	return points;
}
