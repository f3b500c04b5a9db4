/* Reading all the sites, and sorting them into tallies. */
#include "base/clock.h"
#include "base/error.h"
#include "capture/counting/state.h"

static void read_sites(struct counting *counting)
{
	vec_for_each(site, &counting->sites) {
		site_read(counting, *site);
		if (counting->options.split == SPLIT_THREAD && !(*site)->closed)
			threads_name(*site);
	}
}

static void look_at_descendants(struct counting *counting)
{
	if (counting->options.split != SPLIT_THREAD ||
	    target_kind(counting->target) != TARGET_COMMAND)
		return;
	vec_for_each(site, &counting->sites)
		if (!(*site)->closed && !(*site)->shared &&
		    (*site)->at.process != target_command_pid(counting->target))
			usage_look_at(&counting->usage,
				      (struct task_id){ (*site)->at.process, (*site)->at.tid });
}

static int compare_sites(const void *a, const void *b)
{
	const struct site *left = *(struct site *const *)a, *right = *(struct site *const *)b;

	return scope_compare(&left->scope, &right->scope) ?:
		       compare_numbers(left->at.cpu, right->at.cpu);
}

static bool site_is_reported(const struct counting *counting, const struct site *site,
			     enum counting_period period)
{
	bool ran = site->shared || !site->slots[0].opened;

	if (site->closing_reported && period == COUNTING_INTERVAL)
		return false;
	if (counting->options.split != SPLIT_THREAD || target_kind(counting->target) != TARGET_CPUS)
		return true;
	/* Most of a machine's threads sleep. */
	for (size_t i = 0; i < counting->events.len; i++)
		ran |= site->slots[i].now.enabled_ns > site->slots[i].reported.enabled_ns;
	return ran;
}

/* @shape has the time and the length of the period. */
static int add_tally(const struct counting *counting, struct site *const *sites, size_t count,
		     enum counting_period period, const struct tally *shape,
		     struct tallies *tallies)
{
	struct value duration = { round(shape->seconds * (double)NS_PER_S) };

	if (vec_push(tallies, *shape) < 0)
		return -ENOMEM;

	struct tally *tally = &tallies->at[tallies->len - 1];

	if (count) {
		tally->scope = sites[0]->scope;
		tally->scope.cgroup = tallies_string(tallies, tally->scope.cgroup);
		tally->scope.comm =
			tallies_string(tallies, *sites[0]->comm ? sites[0]->comm : NULL);
	}
	tally->whole_cpus = target_kind(counting->target) == TARGET_CPUS && !tally->scope.cgroup &&
			    tally->scope.split != SPLIT_THREAD;
	for (size_t i = 0; i < count; i++)
		tally->scope.cpus +=
			sites[i]->at.cpu >= 0 && (!i || sites[i]->at.cpu != sites[i - 1]->at.cpu);
	if (sum_sites(counting, sites, count, period, tallies, tally) < 0)
		return -ENOMEM;
	tally_substitute(tally, "duration_time", duration, NULL);
	usage_fill(&counting->usage, period == COUNTING_INTERVAL, counting->options.substitutes,
		   tally);
	return 0;
}

static int add_tallies(struct counting *counting, enum counting_period period,
		       const struct tally *shape, struct tallies *tallies)
{
	auto_vec struct VEC_OF(struct site *) sites = { 0 };
	int status = 0;

	vec_for_each(site, &counting->sites)
		if (site_is_reported(counting, *site, period) && vec_push(&sites, *site) < 0)
			return -ENOMEM;
	vec_sort(&sites, compare_sites);
	if (!sites.len && counting->options.split == SPLIT_NONE)
		return add_tally(counting, NULL, 0, period, shape, tallies);
	for (size_t first = 0, end = 0; status == 0 && first < sites.len; first = end) {
		while (end < sites.len &&
		       !scope_compare(&sites.at[first]->scope, &sites.at[end]->scope))
			end++;
		status = add_tally(counting, &sites.at[first], end - first, period, shape, tallies);
	}
	return status;
}

static void end_interval(struct counting *counting)
{
	size_t kept = 0;

	vec_for_each(each, &counting->sites) {
		struct site *site = *each;

		for (size_t i = 0; i < counting->events.len; i++)
			site->slots[i].reported = site->slots[i].now;
		site->closing_reported = site->closed;
		/* A long run sees any number of threads. */
		if (site->closed &&
		    (counting->options.split == SPLIT_THREAD || counting->options.endless))
			free(site);
		else
			counting->sites.at[kept++] = site;
	}
	counting->sites.len = kept;
	usage_end_interval(&counting->usage);
	if (counting->options.endless)
		usage_forget_ended(&counting->usage);
}

int counting_read(struct counting *counting, enum counting_period period, struct tallies *tallies,
		  struct tacho_error *err)
{
	LOCK_UNTIL_RETURN(counting);

	read_sites(counting);

	uint64_t now = counting_now(counting), active = counting_active_ns(counting, now);
	struct tally shape = { .time = NAN, .seconds = ns_to_seconds(active) };

	if (counting->witnesses.len)
		cpus_follow(counting, true);
	usage_look(&counting->usage);
	look_at_descendants(counting);
	if (period == COUNTING_INTERVAL) {
		shape.time = ns_to_seconds(now - target_outcome(counting->target)->started_ns);
		shape.seconds = ns_to_seconds(active - counting->reported_active_ns);
		counting->reported_active_ns = active;
	}
	if (add_tallies(counting, period, &shape, tallies) < 0)
		return error_no_memory(err);
	if (period == COUNTING_INTERVAL)
		end_interval(counting);
	return 0;
}
