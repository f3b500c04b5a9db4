/* The advice that follows from many misses of the last-level cache or the TLB. */
#include "analysis/memory/misses/misses.h"
#include "base/figure.h"

#define LEAST_FINDING_SAMPLES 20
#define LEAST_MISS_PERCENT 10

/* In percent of the time where that was sampled; else of the latency, or of the accesses. */
static double cost_of(const struct misses *misses, enum miss_kind kind, const char **unit)
{
	const struct miss_sum *sum = &misses->kinds[kind];
	double time = 0;

	vec_for_each(bucket, &misses->buckets)
		time += study_time_percent(misses->study, bucket->sighting.site,
					   bucket->samples[kind]);
	*unit = misses->study->source.time.all ? "time" : sum->latency ? "sampled latency" : NULL;
	if (misses->study->source.time.all)
		return time;
	return sum->latency ?
		       percent_of((double)sum->latency, (double)misses->latency) :
		       percent_of((double)sum->samples, (double)misses_all_samples(misses, kind));
}

/* A bucket of the source line that has the most of @kind, and in @most how many; or NULL. */
static const struct miss_bucket *worst_line(const struct misses *misses, enum miss_kind kind,
					    uint64_t *most)
{
	auto_call(map_free) struct map lines = { 0 };
	const struct miss_bucket *worst = misses->buckets.at;

	*most = 0;
	vec_for_each(bucket, &misses->buckets) {
		struct map_entry *line = map_put(&lines, miss_group(bucket, MISS_BY_LINE));

		if (line)
			line->number += bucket->samples[kind];
	}
	vec_for_each(bucket, &misses->buckets) {
		const struct map_entry *line = map_find(&lines, miss_group(bucket, MISS_BY_LINE));

		if (line && line->number > *most && bucket->samples[kind]) {
			*most = line->number;
			worst = bucket;
		}
	}
	return worst;
}

static void add_finding(const struct misses *misses, enum miss_kind kind, struct finding finding,
			struct result *result)
{
	uint64_t most;
	const struct miss_bucket *worst = worst_line(misses, kind, &most);
	double samples = (double)misses->kinds[kind].samples;
	const char *unit;

	finding.percent = cost_of(misses, kind, &unit);
	if (samples < LEAST_FINDING_SAMPLES || finding.percent < LEAST_MISS_PERCENT)
		return;

	const char *data = worst->field ?: worst->object;

	finding.quality = QUALITY_ESTIMATED;
	finding.symbol = worst->place.symbol;
	finding.file = worst->place.file;
	finding.line = worst->place.line;
	finding.summary = result_printf(
		result, "%s of the sampled accesses %s%s. %s of those are in %s%s%s.",
		figure_percent(percent_of(samples, (double)misses_all_samples(misses, kind))).text,
		finding.summary,
		unit ? result_printf(result, ", and take %s of the %s",
				     figure_percent(finding.percent).text, unit) :
		       "",
		figure_percent(percent_of((double)most, samples)).text,
		place_in_words(result, &worst->place), worst->object ? ", on " : "", data ?: "");
	result_add_finding(result, &finding);
}

void misses_add_findings(const struct misses *misses, struct result *result)
{
	add_finding(misses, MISS_LLC,
		    (struct finding){ "cache-misses", "miss the last-level cache",
				      "Walk the data in the order in which it is stored, work on "
				      "blocks that fit the cache, keep hot fields together, or "
				      "prefetch." },
		    result);
	add_finding(
		misses, MISS_TLB,
		(struct finding){ "tlb-misses", "miss the TLB",
				  "Back the data with huge pages (madvise with MADV_HUGEPAGE, or "
				  "GLIBC_TUNABLES=glibc.malloc.hugetlb=1), or touch fewer pages "
				  "at a time." },
		result);
}
