#include "analysis/counts/counts.h"

#include "analysis/counts/metrics.h"
#include "base/figure.h"

/* A shorter run is mostly its own start: cold caches, the loader and page faults. */
#define SHORTEST_JUDGED_SECONDS 0.05
#define SMALLEST_FINDING_PERCENT 10

static void add_counter(const struct tally *tally, const struct count *count,
			struct value cpu_seconds, struct table *counters)
{
	struct row *row = table_add_row(counters);
	struct value rate = value_ratio(count->value, cpu_seconds, 1, NULL);

	row_set_text(row, "event", count->event);
	row_set_value(row, count->value);
	row_set_real(row, "running_percent", count->running_percent);
	tally_label_row(tally, row);
	if (!isnan(count->running_ns))
		row_set_count(row, "running_ns", (uint64_t)count->running_ns);
	if (value_present(rate) && !count->value.unit && !count->machine_wide)
		row_set_real(row, "per_cpu_second", rate.number);
	if (!isnan(count->spread_percent))
		row_set_real(row, "spread_percent", count->spread_percent);
	if (count->pmu)
		row_set_text(row, "pmu", count->pmu);
	if (count->source)
		row_set_text(row, "source", count->source);
	if (count->user_only)
		row_set_flag(row, "user_only", true);
	if (count->machine_wide)
		row_set_flag(row, "machine_wide", true);
}

void counts_report(const struct tally *tally, struct result *result)
{
	auto_sensed_tally struct sensed_tally sensed = { 0 };
	struct table *counters = result_table(result, "counters");

	result_table(result, "metrics");
	/* Without memory for the senses, the counts still stand. */
	sensed_tally_read(&sensed, tally);

	struct value cpu_seconds = metrics_cpu_seconds(&sensed);

	vec_for_each(count, &tally->counts)
		add_counter(tally, count, cpu_seconds, counters);
	metrics_report(&sensed, result);
}

/* What the other counts say about the cause. */
static const char *advise(const struct sensed_tally *sensed)
{
	/* Typical costs in cycles, only to rank the suspects. */
	const double misprediction = 15, cache_miss = 60;
	struct value branches = metrics_find(sensed, "branch-mpki");
	struct value caches = metrics_find(sensed, "cache-mpki");
	double lost = 1000 * (metrics_find(sensed, "cpi").number - GOOD_CPI);
	double to_branches = value_present(branches) ? branches.number * misprediction : 0;
	double to_caches = value_present(caches) ? caches.number * cache_miss : 0;

	if (to_branches > to_caches && to_branches > lost / 2)
		return "Mispredicted branches are the likely cause: sort the data, or replace the "
		       "hot branch with arithmetic. 'tacho record -e branch-misses' finds it.";
	if (to_caches > lost / 2)
		return "Cache misses are the likely cause: keep the hot data small and walk it in "
		       "order. 'tacho mem misses' finds the loads.";
	return "'tacho topdown' says which part of the core they wait for.";
}

void counts_find(const struct tally *tally, double running_percent, struct result *result)
{
	auto_sensed_tally struct sensed_tally sensed = { 0 };

	if (sensed_tally_read(&sensed, tally) < 0)
		return;

	struct value cpi = metrics_find(&sensed, "cpi"), seconds = metrics_cpu_seconds(&sensed);

	if (!value_present(cpi) || cpi.number <= GOOD_CPI || !value_present(seconds) ||
	    seconds.number < SHORTEST_JUDGED_SECONDS)
		return;

	double percent = running_percent * (1 - GOOD_CPI / cpi.number);

	if (percent < SMALLEST_FINDING_PERCENT)
		return;
	result_add_finding(result, &(struct finding){
					   .kind = "high-cpi",
					   .summary = result_printf(
						   result,
						   "Instructions take %s cycles each, where "
						   "under %.2f is good.",
						   figure_fixed(cpi.number, 2).text, GOOD_CPI),
					   .advice = advise(&sensed),
					   .percent = percent,
					   .quality = QUALITY_ESTIMATED,
				   });
}
