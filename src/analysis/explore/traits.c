#include "analysis/explore/traits.h"

#include "analysis/profile/ratios.h"

static bool has_ratio_of(const struct trait_kinds *kinds, const char *above)
{
	for (size_t i = 0; i < kinds->ratio_count; i++)
		if (kinds->ratios[i].above == above)
			return true;
	return false;
}

int trait_kinds_find(const struct profile *profile, uint32_t leader, struct intern *names,
		     struct trait_kinds *kinds)
{
	auto_vec struct named_events events = { 0 };

	for (uint32_t i = 0; i < profile->totals.len; i++)
		if (profile->totals.at[i].all.samples &&
		    vec_push(&events, (struct named_event){ i }) < 0)
			return -ENOMEM;

	struct ratios all = ratios_of_group(profile, &events, &(struct named_event){ leader });

	kinds->ratio_count = 0;
	for (size_t i = 0; i < all.count && kinds->ratio_count < TRAIT_RATIOS; i++) {
		const struct ratio *ratio = &all.at[i];
		const char *above =
			intern_string(names, profile_event_name(profile, ratio->above->index));
		const char *below =
			intern_string(names, profile_event_name(profile, ratio->below->index));

		if (!above || !below)
			return -ENOMEM;
		if (!has_ratio_of(kinds, above))
			kinds->ratios[kinds->ratio_count++] =
				(__typeof__(*kinds->ratios)){ ratio->key, above, below,
							      ratio->factor };
	}
	return 0;
}

void traits_count(struct traits *traits, const struct trait_kinds *kinds, const char *event,
		  uint64_t period)
{
	for (size_t i = 0; i < kinds->ratio_count; i++) {
		traits->above[i] += kinds->ratios[i].above == event ? period : 0;
		traits->below[i] += kinds->ratios[i].below == event ? period : 0;
	}
}

void traits_add(struct traits *sum, const struct traits *more, bool own)
{
	sum->samples += own ? more->samples : 0;
	for (size_t i = 0; own && i < TRAIT_RATIOS; i++) {
		sum->above[i] += more->above[i];
		sum->below[i] += more->below[i];
	}
	sum->other_waits |= sum->wait && more->wait && sum->wait != more->wait;
	if (more->wait && more->wait_ns >= sum->wait_ns) {
		sum->wait = more->wait;
		sum->wait_ns = more->wait_ns;
	}
}

double traits_ratio(const struct traits *traits, const struct trait_kinds *kinds, size_t index)
{
	if (traits->samples < SAMPLES_FOR_RATIOS || !traits->below[index])
		return NAN;
	return kinds->ratios[index].factor * (double)traits->above[index] /
	       (double)traits->below[index];
}

void traits_describe(const struct traits *traits, const struct trait_kinds *kinds, struct row *row)
{
	for (size_t i = 0; i < kinds->ratio_count; i++)
		row_set_real(row, kinds->ratios[i].key, traits_ratio(traits, kinds, i));
	if (kinds->ratio_count)
		row_set_text(row, "ratio_quality", quality_name(QUALITY_ESTIMATED));
	if (!traits->wait)
		return;
	row_set_text(row, "wait", traits->wait);
	row_set_flag(row, "other_waits", traits->other_waits);
}
