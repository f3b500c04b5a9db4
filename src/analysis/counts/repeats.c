#include "analysis/counts/repeats.h"

void mean_add(struct mean *mean, double number)
{
	double before = number - mean->value;

	mean->value += before / ++mean->runs;
	mean->squares += before * (number - mean->value);
}

double mean_spread_percent(const struct mean *mean)
{
	if (mean->runs < 2)
		return NAN;
	if (mean->value == 0)
		return 0;
	return 100 * sqrt(mean->squares / (mean->runs - 1) / mean->runs) / mean->value;
}

static bool same_shape(const struct tallies *a, const struct tallies *b)
{
	bool same = a->len == b->len;

	for (size_t i = 0; same && i < a->len; i++)
		same = a->at[i].counts.len == b->at[i].counts.len &&
		       scope_compare(&a->at[i].scope, &b->at[i].scope) == 0;
	return same;
}

static void add_count(struct repeats *repeats, struct count *sum, struct count_means *means,
		      struct count count)
{
	if (!value_present(count.value)) {
		if (means->value.runs > 0)
			sum->value.quality = quality_worst(sum->value.quality, QUALITY_ESTIMATED);
		return;
	}
	if (means->value.runs == 0) {
		sum->value.quality = count.value.quality;
		sum->gap = (struct gap){ tallies_string(&repeats->tallies, count.gap.cause),
					 tallies_string(&repeats->tallies, count.gap.remedy) };
	}
	mean_add(&means->value, count.value.number);
	mean_add(&means->running_ns, count.running_ns);
	mean_add(&means->running_percent, count.running_percent);
	sum->value.number = means->value.value;
	sum->value.quality = quality_worst(sum->value.quality, count.value.quality);
	if (means->value.runs < repeats->seconds.runs)
		sum->value.quality = quality_worst(sum->value.quality, QUALITY_ESTIMATED);
	sum->running_ns = means->running_ns.value;
	sum->running_percent = means->running_percent.value;
	sum->spread_percent = mean_spread_percent(&means->value);
}

int repeats_add(struct repeats *repeats, struct tallies *run)
{
	auto_tallies struct tallies taken = *run;
	const struct tallies *added = &taken;
	size_t next = 0;

	*run = (struct tallies){ 0 };
	if (repeats->seconds.runs == 0) {
		repeats->tallies = taken;
		taken = *run;
		added = &repeats->tallies;
	}
	if (!same_shape(&repeats->tallies, added))
		return -EINVAL;
	mean_add(&repeats->seconds, added->len ? added->at[0].seconds : NAN);
	for (size_t i = 0; i < added->len; i++) {
		struct tally *sum = &repeats->tallies.at[i];

		sum->seconds = repeats->seconds.value;
		for (size_t k = 0; k < sum->counts.len; k++, next++) {
			if (next == repeats->means.len && !vec_extend(&repeats->means, 1))
				return -ENOMEM;
			add_count(repeats, &sum->counts.at[k], &repeats->means.at[next],
				  added->at[i].counts.at[k]);
		}
	}
	return 0;
}

void repeats_free(struct repeats *repeats)
{
	tallies_free(&repeats->tallies);
	vec_free(&repeats->means);
}
