#include "analysis/counts/regions.h"

#include "analysis/counts/metrics.h"
#include "base/text.h"
#include "result/compare.h"

struct event_sum {
	const struct row *first;
	struct value value;
	double calls, recursive_calls, threads;
	double running_percent, min, max, overhead; /* NAN until known */
};

struct region_sum VEC_OF(struct event_sum);

struct region_sums {
	struct intern names; /* their numbers index @sums */
	struct VEC_OF(struct region_sum) sums;
};

static void add_row(struct event_sum *sum, const struct row *row)
{
	struct value value = row_value(row);

	/* A thread that never ended the region adds nothing. */
	if (!(row_number(row, "calls") > 0))
		return;
	/* One thread's children may be the others. */
	if (sum->threads > 0 && !row_text_is(row, "covers", "thread"))
		value.quality = QUALITY_NOT_COUNTED;
	if (sum->threads > 0)
		value.quality = quality_worst(value.quality, sum->value.quality);
	value.number += sum->value.number;
	sum->value = value;
	sum->threads++;
	sum->calls += row_number(row, "calls");
	sum->recursive_calls += row_number(row, "recursive_calls");
	sum->running_percent = fmin(sum->running_percent, row_number(row, "running_percent"));
	sum->min = fmin(sum->min, row_number(row, "min"));
	sum->max = fmax(sum->max, row_number(row, "max"));
	sum->overhead = fmin(sum->overhead, row_number(row, "overhead"));
}

/* An event that is named twice has two rows for each thread, of which @repeat are before @row. */
static struct event_sum *find_sum(struct region_sums *all, const struct row *row, size_t repeat)
{
	const char *region = row_text(row, "region");
	int64_t number = intern_bytes(&all->names, region, strlen(region));

	if (number < 0 || ((size_t)number >= all->sums.len && !vec_extend(&all->sums, 1)))
		return NULL;

	struct region_sum *sums = &all->sums.at[number];

	vec_for_each(sum, sums)
		if (text_equal(row_text(sum->first, "event"), row_text(row, "event")) && !repeat--)
			return sum;

	struct event_sum fresh = { row, { .quality = QUALITY_NOT_COUNTED }, 0, 0, 0, NAN, NAN, NAN,
				   NAN };

	return vec_push(sums, fresh) < 0 ? NULL : &sums->at[sums->len - 1];
}

static size_t count_repeats(const struct table *counters, size_t index)
{
	const struct row *row = table_row(counters, index);
	size_t repeats = 0;

	while (index--) {
		const struct row *earlier = table_row(counters, index);

		if (row_number(earlier, "tid") != row_number(row, "tid") ||
		    !text_equal(row_text(earlier, "region") ?: "", row_text(row, "region")))
			break;
		repeats += text_equal(row_text(earlier, "event") ?: "", row_text(row, "event"));
	}
	return repeats;
}

static void report_sum(const struct event_sum *sum, struct row *row)
{
	static const char *const texts[] = { "region", "event", "covers", "modes" };

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		row_set_text(row, texts[i], row_text(sum->first, texts[i]));
	row_set_value(row, sum->value);
	row_set_real(row, "running_percent", sum->running_percent);
	row_set_real(row, "threads", sum->threads);
	row_set_real(row, "calls", sum->calls);
	row_set_real(row, "recursive_calls", sum->recursive_calls);
	row_set_real(row, "min", sum->min);
	row_set_real(row, "max", sum->max);
	row_set_real(row, "overhead", sum->overhead);
	if (row_field(sum->first, "probe_seconds"))
		row_set_real(row, "probe_seconds", row_number(sum->first, "probe_seconds"));
}

static void report_region(const char *name, const struct region_sum *sums, struct result *result)
{
	struct table *metrics = result_table(result, "metrics");
	struct tally tally = { .time = NAN, .seconds = NAN };
	auto_sensed_tally struct sensed_tally sensed = { 0 };
	size_t first = table_length(metrics);

	vec_for_each(sum, sums) {
		struct count count = count_of(row_text(sum->first, "event"));

		report_sum(sum, table_add_row(result_table(result, "regions")));
		count.request = tally.counts.len;
		count.value = sum->value;
		count.user_only = row_text_is(sum->first, "modes", "user");
		vec_push(&tally.counts, count);
	}
	if (sensed_tally_read(&sensed, &tally) == 0)
		metrics_report(&sensed, result);
	for (size_t i = first; i < table_length(metrics); i++)
		row_set_text(metrics->rows.at[i], "region", name);
	vec_free(&tally.counts);
}

void regions_summarize(struct result *result)
{
	const struct table *counters = result_find_table(result, "counters");
	struct region_sums all = { 0 };

	if (result_find_table(result, "regions"))
		return;
	for (size_t i = 0; i < table_length(counters); i++) {
		const struct row *row = table_row(counters, i);
		struct event_sum *sum = row_text(row, "region") && row_text(row, "event") ?
						find_sum(&all, row, count_repeats(counters, i)) :
						NULL;

		if (sum)
			add_row(sum, row);
	}
	for (size_t i = 0; i < all.sums.len; i++) {
		report_region(all.names.items.at[i].bytes, &all.sums.at[i], result);
		vec_free(&all.sums.at[i]);
	}
	vec_free(&all.sums);
	intern_free(&all.names);
}
