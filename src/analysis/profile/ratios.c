#include "analysis/profile/ratios.h"

#define CACHE_READS(cache, result)                                                                 \
	(PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_READ << 8 |                          \
	 PERF_COUNT_HW_CACHE_RESULT_##result << 16)

enum part {
	CYCLES,
	INSTRUCTIONS,
	BRANCHES,
	BRANCH_MISSES,
	CACHE_REFERENCES,
	CACHE_MISSES,
	L1_LOADS,
	L1_MISSES,
	LLC_LOADS,
	LLC_MISSES,
	PART_COUNT,
};

/* An event is known by its generic code, or by its name in a PMU: "armv8_pmuv3_0/cpu_cycles/". */
static const struct {
	uint32_t type;
	uint32_t config;
	const char *names[2];
} parts[] = {
	[CYCLES] = { PERF_TYPE_HARDWARE,
		     PERF_COUNT_HW_CPU_CYCLES,
		     { "/cpu-cycles/", "/cpu_cycles/" } },
	[INSTRUCTIONS] = { PERF_TYPE_HARDWARE,
			   PERF_COUNT_HW_INSTRUCTIONS,
			   { "/instructions/", "/inst_retired/" } },
	[BRANCHES] = { PERF_TYPE_HARDWARE,
		       PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
		       { "/branch-instructions/", "/br_retired/" } },
	[BRANCH_MISSES] = { PERF_TYPE_HARDWARE,
			    PERF_COUNT_HW_BRANCH_MISSES,
			    { "/branch-misses/", "/br_mis_pred_retired/" } },
	[CACHE_REFERENCES] = { PERF_TYPE_HARDWARE,
			       PERF_COUNT_HW_CACHE_REFERENCES,
			       { "/cache-references/" } },
	[CACHE_MISSES] = { PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, { "/cache-misses/" } },
	[L1_LOADS] = { PERF_TYPE_HW_CACHE, CACHE_READS(L1D, ACCESS) },
	[L1_MISSES] = { PERF_TYPE_HW_CACHE, CACHE_READS(L1D, MISS) },
	[LLC_LOADS] = { PERF_TYPE_HW_CACHE, CACHE_READS(LL, ACCESS) },
	[LLC_MISSES] = { PERF_TYPE_HW_CACHE, CACHE_READS(LL, MISS) },
};

static const struct {
	const char *key;
	enum part above, below;
	double factor;
} formulas[] = {
	{ "cpi", CYCLES, INSTRUCTIONS, 1 },
	{ "cache_miss_percent", CACHE_MISSES, CACHE_REFERENCES, 100 },
	{ "branch_miss_percent", BRANCH_MISSES, BRANCHES, 100 },
	{ "l1_miss_percent", L1_MISSES, L1_LOADS, 100 },
	{ "llc_miss_percent", LLC_MISSES, LLC_LOADS, 100 },
	{ "cache_mpki", CACHE_MISSES, INSTRUCTIONS, 1000 },
	{ "branch_mpki", BRANCH_MISSES, INSTRUCTIONS, 1000 },
};

_Static_assert(ARRAY_SIZE(formulas) <= RATIOS_LIMIT, "every formula needs room");

static bool is_part(const struct recorded_event *event, enum part part)
{
	/* The upper half of a generic code names the PMU of a hybrid CPU. */
	bool found = event->attr.type == parts[part].type &&
		     (uint32_t)event->attr.config == parts[part].config;

	for (size_t i = 0; i < ARRAY_SIZE(parts[part].names) && parts[part].names[i]; i++)
		found |= strstr(event->name, parts[part].names[i]) != NULL;
	return found;
}

static bool count_same_levels(const struct profile *profile, const struct named_event *a,
			      const struct named_event *b)
{
	const struct perf_event_attr *one = &profile->recording->events.at[a->index].attr;
	const struct perf_event_attr *other = &profile->recording->events.at[b->index].attr;

	return one->exclude_user == other->exclude_user &&
	       one->exclude_kernel == other->exclude_kernel;
}

struct ratios ratios_of_group(const struct profile *profile, const struct named_events *events,
			      const struct named_event *leader)
{
	const struct event_totals *totals = profile->totals.at;
	const struct named_event *found[PART_COUNT] = { 0 };
	struct ratios ratios = { 0 };

	if (!(profile->recording->events.at[leader->index].attr.sample_type & PERF_SAMPLE_READ))
		return ratios;
	vec_for_each(event, events) {
		if (totals[event->index].leader != leader->index)
			continue;
		for (enum part part = 0; part < PART_COUNT; part++)
			if (!found[part] &&
			    is_part(&profile->recording->events.at[event->index], part))
				found[part] = event;
	}
	for (size_t i = 0; i < ARRAY_SIZE(formulas); i++) {
		struct ratio ratio = { formulas[i].key, found[formulas[i].above],
				       found[formulas[i].below], formulas[i].factor };

		if (ratio.above && ratio.below &&
		    count_same_levels(profile, ratio.above, ratio.below))
			ratios.at[ratios.count++] = ratio;
	}
	return ratios;
}
