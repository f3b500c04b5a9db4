#include "analysis/profile/sites.h"

#include <math.h>

#include "base/text.h"

static int compare_weights(struct weight a, struct weight b)
{
	return a.period != b.period ? compare_numbers(b.period, a.period) :
				      compare_numbers(b.samples, a.samples);
}

/* Ties are broken by what the recording holds, so that every run gives one order. */
static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;
	int order = compare_weights(a->weight, b->weight);

	return order ? order : compare_numbers(a->spot->place, b->spot->place);
}

static int compare_groups(const void *left, const void *right)
{
	const struct group *a = left, *b = right;
	int order = compare_weights(a->weight, b->weight);

	return order ? order : compare_numbers(a->hottest, b->hottest);
}

int sites_list(const struct profile *profile, const char *event, struct sites *sites)
{
	sites->event = event;
	for (size_t i = 0; i < profile->weights.len; i++) {
		struct site site = { profile->spots.items.at[i].bytes, profile->weights.at[i] };

		if (!text_equal(profile->recording->events.at[site.spot->event].name, event))
			continue;
		if (vec_push(&sites->all, site) < 0)
			return -ENOMEM;
		weight_add(&sites->total, site.weight);
	}
	vec_sort(&sites->all, compare_sites);
	return 0;
}

double sites_percent(const struct sites *sites, struct weight weight)
{
	return sites->total.period ? 100.0 * (double)weight.period / (double)sites->total.period :
				     NAN;
}

struct group_key {
	const char *comm;
	int32_t pid;
	int32_t tid;
	const char *dso;
	const struct function *function;
	const char *file;
	uint64_t line;
};

static struct group_key key_of(const struct site *site, unsigned int key_bits)
{
	const struct spot *spot = site->spot;
	struct group_key key = { 0 };

	if (key_bits & KEY_BIT(PROFILE_COMM))
		key.comm = spot->thread->name;
	if (key_bits & KEY_BIT(PROFILE_PID))
		key.pid = spot->thread->pid;
	if (key_bits & KEY_BIT(PROFILE_TID))
		key.tid = spot->thread->tid;
	if (key_bits & KEY_BIT(PROFILE_DSO) && spot->module)
		key.dso = spot->module->name;
	if (key_bits & KEY_BIT(PROFILE_SYMBOL))
		key.function = site->function;
	if (key_bits & KEY_BIT(PROFILE_SRCLINE) && site->own) {
		key.file = site->own->file;
		key.line = site->own->line;
	}
	return key;
}

int sites_group(struct sites *sites, unsigned int key_bits, struct groups *groups)
{
	auto_call(intern_free) struct intern keys = { 0 };
	auto_free size_t *group_of = calloc(sites->all.len + 1, sizeof(*group_of));

	if (!group_of)
		return -ENOMEM;
	groups->len = 0;
	for (size_t i = 0; i < sites->all.len; i++) {
		const struct site *site = &sites->all.at[i];
		struct group_key key = key_of(site, key_bits);
		int64_t index = intern_bytes(&keys, &key, sizeof(key));

		if (index < 0 ||
		    ((size_t)index == groups->len && vec_push(groups, (struct group){ site }) < 0))
			return -ENOMEM;
		weight_add(&groups->at[index].weight, site->weight);
		group_of[i] = (size_t)index;
	}
	for (size_t i = 0; i < sites->all.len; i++)
		sites->all.at[i].group_percent =
			sites_percent(sites, groups->at[group_of[i]].weight);
	vec_sort(groups, compare_groups);
	return 0;
}

void site_find_function(struct site *site)
{
	if (site->spot->module)
		site->function = binary_function(site->spot->module->binary, site->spot->place);
}

void site_find_line(struct site *site)
{
	if (site->spot->module)
		site->innermost = binary_source(site->spot->module->binary, site->spot->place);
	site->own = source_own_frame(site->innermost);
}
