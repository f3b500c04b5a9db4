#include "event/plan.h"

#include "base/error.h"
#include "base/map.h"
#include "event/fit.h"
#include "event/trial.h"
#include "host/access.h"

/* Every core that has a top-down method has this many. */
#define FEWEST_COUNTERS 4

/*
 * A greedy packing depends on its choices among near equals, so it is tried as often as is cheap.
 */
#define MOST_ATTEMPTS 64
#define PAIRS_BUDGET 16384

struct event_sets VEC_OF(struct event_set);

/* The planning of one type of core. */
struct packing {
	struct counters counters;
	const struct table_event *slots;
	struct event_sets wholes;  /* the metrics that fit in a group, until they are in one */
	struct table_events loose; /* the events of those that do not */
	struct event_sets groups;
	uint64_t seed; /* 0 for the plain greedy choice */
};

static void packing_free(struct packing *packing)
{
	vec_free(&packing->wholes);
	vec_free(&packing->loose);
	vec_free(&packing->groups);
}

static bool add_event(const struct packing *packing, struct event_set *set,
		      const struct table_event *event)
{
	if (event->role == ROLE_SLOTS_SHARE && packing->slots &&
	    !event_set_add(set, packing->slots))
		return false;
	return event_set_add(set, event);
}

static bool add_metric(const struct packing *packing, struct event_set *set,
		       const struct metric *metric, const struct core_type *core)
{
	vec_for_each(event, &metric->events)
		if ((*event)->core == core && !add_event(packing, set, *event))
			return false;
	return event_set_cost(set, &packing->counters) != DOES_NOT_FIT;
}

static bool contains(const struct event_set *set, const struct event_set *part)
{
	for (size_t i = 0; i < part->len; i++)
		if (!event_set_has(set, part->at[i]))
			return false;
	return true;
}

/* A whole that is part of another needs no place of its own. */
static int want_whole(struct packing *packing, const struct event_set *set)
{
	struct event_sets *wholes = &packing->wholes;

	for (size_t i = wholes->len; i > 0; i--) {
		if (contains(&wholes->at[i - 1], set))
			return 0;
		if (contains(set, &wholes->at[i - 1]))
			wholes->at[i - 1] = wholes->at[--wholes->len];
	}
	return set->len ? vec_push(wholes, *set) : 0;
}

/* The events of the levels down to @level as one whole, if they fit: then their sums hold. */
static int want_levels(struct packing *packing, const struct metric_list *metrics,
		       const struct core_type *core, unsigned int level)
{
	struct event_set set = { 0 };

	vec_for_each(metric, metrics)
		if ((*metric)->level && (*metric)->level <= level &&
		    !add_metric(packing, &set, *metric, core))
			return 0;
	return want_whole(packing, &set);
}

static int want_metric(struct packing *packing, const struct metric *metric,
		       const struct core_type *core)
{
	struct event_set set = { 0 };

	if (add_metric(packing, &set, metric, core))
		return want_whole(packing, &set);
	vec_for_each(event, &metric->events)
		if ((*event)->core == core && vec_push(&packing->loose, *event) < 0)
			return -ENOMEM;
	return 0;
}

/* The cost of @group with @whole added, which @joined then holds. */
static int join(const struct packing *packing, const struct event_set *group,
		const struct event_set *whole, struct event_set *joined)
{
	*joined = *group;
	for (size_t i = 0; i < whole->len; i++)
		if (!add_event(packing, joined, whole->at[i]))
			return DOES_NOT_FIT;
	return event_set_cost(joined, &packing->counters);
}

/*
 * Moves into @group the whole that saves most counters by sharing its events, favouring costly
 * ones, since cheap ones fill gaps later. False if none fits.
 */
static bool take_best_whole(struct packing *packing, struct event_set *group)
{
	int before = event_set_cost(group, &packing->counters), best_score = -1;
	struct event_set *best = NULL, joined, best_joined;

	vec_for_each(whole, &packing->wholes) {
		int cost = join(packing, group, whole, &joined);

		if (cost == DOES_NOT_FIT)
			continue;

		int own = event_set_cost(whole, &packing->counters);
		int score = 4 * (before + own - cost) + own;

		if (packing->seed)
			score += (int)(hash_u64(packing->seed++) % 8);

		if (score > best_score) {
			best_score = score;
			best = whole;
			best_joined = joined;
		}
	}
	if (!best)
		return false;
	*group = best_joined;
	*best = packing->wholes.at[--packing->wholes.len];
	return true;
}

static int pack_wholes(struct packing *packing)
{
	while (packing->wholes.len) {
		struct event_set group = { 0 };

		while (take_best_whole(packing, &group))
			continue;
		if (vec_push(&packing->groups, group) < 0)
			return -ENOMEM;
	}
	return 0;
}

/* An event that fits nowhere still gets a group: the kernel then says what is wrong with it. */
static int place_event(struct packing *packing, const struct table_event *event)
{
	struct event_set single = { 0 }, joined;

	add_event(packing, &single, event);
	vec_for_each(group, &packing->groups)
		if (contains(group, &single))
			return 0;
	vec_for_each(group, &packing->groups) {
		if (join(packing, group, &single, &joined) != DOES_NOT_FIT) {
			*group = joined;
			return 0;
		}
	}
	return vec_push(&packing->groups, single);
}

static int strictness(const struct table_event *event)
{
	return 64 * (event->alone + event->halves_counters + (event->extra != EXTRA_NONE)) -
	       __builtin_popcountll(event->counters);
}

static int strictest_first(const void *a, const void *b)
{
	const struct table_event *first = *(const struct table_event *const *)a;
	const struct table_event *second = *(const struct table_event *const *)b;

	return compare_numbers(strictness(second), strictness(first)) ?:
		       compare_numbers(first->index, second->index);
}

/* Packs a copy of the wholes, and the loose events, into the empty groups of @trial. */
static int pack(const struct packing *wanted, struct packing *trial)
{
	int status = 0;

	vec_for_each(whole, &wanted->wholes)
		status = status ?: vec_push(&trial->wholes, *whole);
	status = status ?: pack_wholes(trial);
	vec_for_each(event, &wanted->loose)
		status = status ?: place_event(trial, *event);
	return status;
}

static int pack_best(struct packing *packing)
{
	size_t pairs = packing->wholes.len * packing->wholes.len + packing->loose.len + 1;
	size_t attempts = min_of(PAIRS_BUDGET / pairs + 1, (size_t)MOST_ATTEMPTS);

	vec_sort(&packing->loose, strictest_first);
	for (size_t i = 0; i < attempts && packing->groups.len != 1; i++) {
		auto_call(packing_free) struct packing trial = { packing->counters, packing->slots,
								 .seed = i << 32 };

		if (pack(packing, &trial) < 0)
			return -ENOMEM;
		if (i && trial.groups.len >= packing->groups.len)
			continue;
		vec_free(&packing->groups);
		packing->groups = trial.groups;
		trial.groups = (struct event_sets){ 0 };
	}
	return 0;
}

static int add_group(struct plan *plan, const struct event_set *set)
{
	struct plan_group *group = vec_extend(plan, 1);

	if (!group || vec_reserve(&group->events, set->len) < 0)
		return -ENOMEM;
	group->core = set->at[0]->core;
	/* Some kernels want the fields of PERF_METRICS straight after their leader. */
	for (const enum event_role *role = (const enum event_role[]){ ROLE_SLOTS, ROLE_SLOTS_SHARE,
								      ROLE_TSC, ROLE_PLAIN };
	     group->events.len < set->len; role++)
		for (size_t i = 0; i < set->len; i++)
			if (set->at[i]->role == *role)
				group->events.at[group->events.len++] = set->at[i];
	return 0;
}

/* A hypervisor may offer fewer counters than the CPU has. 0 if that cannot be found out. */
static unsigned int counters_here(const struct core_type *core)
{
	auto_call(pmus_free) struct pmus pmus = { 0 };
	const struct pmu_list *cores = pmus_cores(&pmus);

	for (size_t i = 0; cores && i < cores->len; i++)
		if (!core->pmu || text_equal(core->pmu, cores->at[i]->name))
			return (unsigned int)max_of(trial_count_counters(cores->at[i]), 0);
	return 0;
}

static struct counters find_counters(const struct core_type *core,
				     const struct plan_options *options)
{
	unsigned int general = (options->live ? counters_here(core) : 0) ?: core->counters;

	return (struct counters){
		.general = general ?: FEWEST_COUNTERS,
		.fixed = core->fixed_counters,
		.watchdog = options->live ? access_setting("nmi_watchdog") > 0 : options->watchdog,
	};
}

/* Looking for a name that the CPU lacks would read every table. */
static const struct table_event *find_slots(struct tables *tables, const struct core_type *core,
					    const struct metric_list *metrics)
{
	const struct table_event *slots = NULL;
	bool needed = false;

	vec_for_each(metric, metrics) {
		vec_for_each(event, &(*metric)->events) {
			if ((*event)->core == core && (*event)->role == ROLE_SLOTS)
				return *event;
			needed |= (*event)->core == core && (*event)->role == ROLE_SLOTS_SHARE;
		}
	}
	if (needed)
		tables_find_event(tables, "slots", core, &slots, NULL);
	return slots;
}

static int plan_core(struct tables *tables, const struct core_type *core,
		     const struct metric_list *metrics, const struct plan_options *options,
		     struct plan *plan)
{
	auto_call(packing_free) struct packing packing = { find_counters(core, options),
							   find_slots(tables, core, metrics) };
	int status =
		want_levels(&packing, metrics, core, 1) ?: want_levels(&packing, metrics, core, 2);

	vec_for_each(metric, metrics)
		status = status ?: want_metric(&packing, *metric, core);
	status = status ?: pack_best(&packing);
	vec_for_each(group, &packing.groups)
		status = status ?: add_group(plan, group);
	return status;
}

static bool has_lone(const struct plan *plan, const struct table_event *event)
{
	vec_for_each(group, plan)
		if (group->events.at[0] == event)
			return true;
	return false;
}

int plan_metrics(struct tables *tables, const struct metric_list *metrics,
		 const struct plan_options *options, struct plan *plan, struct tacho_error *err)
{
	int status = 0;

	vec_for_each(core, tables_core_types(tables))
		status = status ?: plan_core(tables, *core, metrics, options, plan);
	vec_for_each(metric, metrics)
		vec_for_each(event, &(*metric)->events)
			if (status == 0 && !(*event)->core && !has_lone(plan, *event))
				status = add_group(plan, &(struct event_set){ { *event }, 1 });
	return status < 0 ? error_no_memory(err) : 0;
}

void plan_free(struct plan *plan)
{
	vec_for_each(group, plan)
		vec_free(&group->events);
	vec_free(plan);
}

static void print_event(FILE *out, const struct table_event *event, const char *levels)
{
	fputs(event->spec, out);
	if (*levels && event->core && !event->user_only && !event->kernel_only)
		fprintf(out, "%s%s", strchr(event->spec, '/') ? "" : ":", levels);
}

char *plan_text(const struct plan *plan, const char *levels)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	vec_for_each(group, plan) {
		bool braces = group->events.len > 1;

		fprintf(out, "%s%s", group == plan->at ? "" : ",", braces ? "{" : "");
		vec_for_each(event, &group->events) {
			fputs(event == group->events.at ? "" : ",", out);
			print_event(out, *event, levels);
		}
		fputs(braces ? "}" : "", out);
	}
	if (fclose(out) != 0)
		free(take_pointer(text));
	return text;
}
