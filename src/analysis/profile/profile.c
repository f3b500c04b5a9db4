/* Collecting the samples. */
#include <math.h>

#include "analysis/profile/sites.h"
#include "base/error.h"
#include "base/nearest.h"

#define THREAD_KEYS (KEY_BIT(PROFILE_COMM) | KEY_BIT(PROFILE_PID) | KEY_BIT(PROFILE_TID))
#define PLACE_KEYS (KEY_BIT(PROFILE_SYMBOL) | KEY_BIT(PROFILE_SRCLINE))

/* perf also takes the start of a key's name, and its users type "sym". */
static int find_key(const char *word, struct tacho_error *err)
{
	static const char *const names[] = { "comm", "pid", "tid", "dso", "symbol", "srcline" };
	struct nearest nearest = { .typed = word };

	for (int key = 0; key < PROFILE_KEY_COUNT; key++) {
		if (strncasecmp(names[key], word, strlen(word)) == 0)
			return key;
		nearest_offer(&nearest, names[key]);
	}
	error_describe(err, EINVAL, "unknown sort key '%s'", word);
	nearest_remedy(&nearest, "", "the keys are comm, pid, tid, dso, symbol and srcline", err);
	return -EINVAL;
}

int profile_keys_parse(struct profile_keys *keys, const char *text, struct tacho_error *err)
{
	auto_free char *copy = strdup(text);
	char *rest = copy;

	if (!copy)
		return error_no_memory(err);
	for (const char *word; (word = strtok_r(rest, ", ", &rest));) {
		int key = find_key(word, err);
		size_t at = 0;

		if (key < 0)
			return key;
		while (at < keys->count && keys->at[at] != (enum profile_key)key)
			at++;
		if (at == keys->count)
			keys->at[keys->count++] = key;
	}
	return keys->count ? 0 : error_set(err, EINVAL, "no sort key is given");
}

static int take_sample(void *context, const struct sample *sample)
{
	struct profile *profile = context;
	struct weight weight = { 1, sample->record->sample.period };
	struct spot spot = {
		.event = sample->record->event,
		.thread = profile->key_bits & THREAD_KEYS ? sample->thread : NULL,
		.module = sample->module,
		.place = profile->key_bits & PLACE_KEYS ? sample->place : 0,
	};
	int64_t index = intern_bytes(&profile->spots, &spot, sizeof(spot));

	if (index < 0 ||
	    ((size_t)index == profile->weights.len && !vec_extend(&profile->weights, 1)))
		return -ENOMEM;
	weight_add(&profile->weights.at[index], weight);
	weight_add(&profile->totals[spot.event].all, weight);
	return 0;
}

struct profile *profile_new(const struct recording *recording,
			    const struct profile_options *options)
{
	auto_profile struct profile *profile = calloc(1, sizeof(*profile));

	if (!profile)
		return NULL;
	profile->recording = recording;
	profile->keys = options->keys;
	profile->key_bits = options->keys.count ? 0 : PLACE_KEYS;
	for (size_t i = 0; i < options->keys.count; i++)
		profile->key_bits |= KEY_BIT(options->keys.at[i]);
	profile->resolver = (struct resolver){
		.sink = { take_sample, profile },
		.modules = { recording, symbols_new(&(struct symbols_options){ 0 }),
			     options->live },
	};
	profile->totals = calloc(recording->events.len, sizeof(*profile->totals));
	return profile->totals && profile->resolver.modules.symbols ? take_pointer(profile) : NULL;
}

void profile_free(struct profile *profile)
{
	if (profile->resolver.modules.symbols)
		symbols_free(profile->resolver.modules.symbols);
	resolver_free(&profile->resolver);
	intern_free(&profile->spots);
	vec_free(&profile->weights);
	free(profile->totals);
	free(profile);
}

struct record_sink profile_sink(struct profile *profile)
{
	return resolver_sink(&profile->resolver);
}

void profile_add_events(const struct profile *profile, struct result *result)
{
	struct table *table = result_table(result, "events");

	for (size_t i = 0; i < profile->recording->events.len; i++) {
		const struct recorded_event *event = &profile->recording->events.at[i];
		const struct event_totals *totals = &profile->totals[i];
		struct row *row = table_add_row(table);

		row_set_text(row, "event", event->name);
		row_set_count(row, "samples", totals->all.samples);
		row_set_count(row, "period", totals->all.period);
		row_set_flag(row, "user_only", event->attr.exclude_kernel);
		row_set_real(row, "named_percent",
			     totals->looked_up ? 100.0 * (double)totals->named_samples /
							 (double)totals->all.samples :
						 NAN);
	}
}
