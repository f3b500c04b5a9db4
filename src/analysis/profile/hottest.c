/* The few functions and lines that matter, found with as little looking up as possible. */
#include "analysis/profile/own_code.h"
#include "analysis/profile/skid.h"
#include "analysis/profile/trust.h"
#include "base/error.h"

/* The shares from which a binary or a function is worth the time that looking into it takes. */
#define BINARY_PERCENT_FOR_NAMES 1.0
#define BINARY_PERCENT_FOR_LINES 5.0
#define FUNCTION_PERCENT_FOR_LINES 1.0
#define KERNEL_FUNCTION_PERCENT_FOR_LINES 20.0

/* Fewer say nothing, with names or without. */
#define LEAST_SAMPLES_FOR_NOTES 20

/* A sampled address, with as much as has been looked up about it. */
struct site {
	const struct frame *frame;
	struct weight weight;
	uint32_t event;
	bool binary_matters;
	struct function *function;
	const struct source_frame *innermost;
	const struct source_frame *own;
	double group_percent; /* of its group in the latest group_sites() */
};

struct group {
	const struct site *hottest;
	struct weight weight;
};

struct groups VEC_OF(struct group);

struct hottest {
	struct profile *profile;
	const char *event;
	struct weight total;
	struct VEC_OF(struct site) sites; /* hottest first */
	struct skid skid;
};

static void hottest_free(struct hottest *hottest)
{
	vec_free(&hottest->sites);
	skid_free(&hottest->skid);
}

/* Ties are broken by what the recording holds, so that every run gives one order. */
static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return weight_compare(a->weight, b->weight) ?:
		       compare_numbers(a->frame->place, b->frame->place);
}

static int compare_groups(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return weight_compare(a->weight, b->weight) ?: compare_numbers(a->hottest, b->hottest);
}

static int list_sites(struct hottest *hottest)
{
	const struct profile *profile = hottest->profile;

	vec_for_each(tally, &profile->tallies) {
		struct site site = { stacks_top(&profile->resolver.stacks, tally->stack),
				     tally->weight, profile_origin(profile, tally->origin)->event };

		if (!text_equal(profile_event_name(profile, site.event), hottest->event))
			continue;
		if (vec_push(&hottest->sites, site) < 0)
			return -ENOMEM;
		weight_add(&hottest->total, site.weight);
	}
	vec_sort(&hottest->sites, compare_sites);
	return 0;
}

/* Replaces @groups with sums of the sites that agree in the keys of @key_bits, hottest first. */
static int group_sites(struct hottest *hottest, unsigned int key_bits, struct groups *groups)
{
	auto_call(intern_free) struct intern keys = { 0 };
	auto_free size_t *group_of = calloc(hottest->sites.len + 1, sizeof(*group_of));

	if (!group_of)
		return -ENOMEM;
	groups->len = 0;
	for (size_t i = 0; i < hottest->sites.len; i++) {
		const struct site *site = &hottest->sites.at[i];
		const struct source_frame *own =
			key_bits & KEY_BIT(PROFILE_SRCLINE) ? site->own : NULL;
		uintptr_t key[] = {
			key_bits & KEY_BIT(PROFILE_DSO) ?
				(uintptr_t)module_name(site->frame->module) :
				0,
			key_bits & KEY_BIT(PROFILE_SYMBOL) ? (uintptr_t)site->function : 0,
			own ? (uintptr_t)own->file : 0,
			own ? own->line : 0,
		};
		int64_t index = intern_bytes(&keys, key, sizeof(key));

		if (index < 0 ||
		    ((size_t)index >= groups->len && vec_push(groups, (struct group){ site }) < 0))
			return -ENOMEM;
		weight_add(&groups->at[index].weight, site->weight);
		group_of[i] = (size_t)index;
	}
	for (size_t i = 0; i < hottest->sites.len; i++)
		hottest->sites.at[i].group_percent =
			weight_percent(groups->at[group_of[i]].weight, hottest->total);
	vec_sort(groups, compare_groups);
	return 0;
}

static void find_line(struct hottest *hottest, struct site *site)
{
	const struct perf_event_attr *attr =
		&hottest->profile->recording->events.at[site->event].attr;
	struct frame frame = *site->frame;

	if (frame_source(&frame) && site->function && attr_interrupts_in_time(attr))
		frame = skid_undo(&hottest->skid, &frame, site->function);
	site->innermost = frame_source(&frame);
}

static int look_up(struct hottest *hottest)
{
	auto_vec struct groups groups = { 0 };

	if (group_sites(hottest, KEY_BIT(PROFILE_DSO), &groups) < 0)
		return -ENOMEM;
	vec_for_each(site, &hottest->sites) {
		struct event_totals *totals = &hottest->profile->totals.at[site->event];

		site->binary_matters = site->group_percent >= BINARY_PERCENT_FOR_LINES;
		if (site->group_percent >= BINARY_PERCENT_FOR_NAMES)
			site->function = frame_function(site->frame);
		totals->looked_up += site->weight.samples;
		if (site->function && site->function->linkage)
			totals->named += site->weight.samples;
	}
	if (group_sites(hottest, KEY_BIT(PROFILE_DSO) | KEY_BIT(PROFILE_SYMBOL), &groups) < 0)
		return -ENOMEM;
	vec_for_each(site, &hottest->sites) {
		double least = frame_in_kernel(site->frame) ? KERNEL_FUNCTION_PERCENT_FOR_LINES :
							      FUNCTION_PERCENT_FOR_LINES;

		if (site->binary_matters && site->group_percent >= least)
			find_line(hottest, site);
		site->own = source_own_frame(site->innermost);
	}
	return 0;
}

static struct row *add_row(const struct hottest *hottest, struct table *table,
			   const struct site *site, struct weight weight)
{
	const struct module *module = site->frame->module;
	struct row *row = table_add_row(table);

	row_set_text(row, "event", hottest->event);
	row_set_text(row, "dso", module_name(module));
	row_set_flag(row, "system",
		     module_is_system(module) || (site->own && source_is_library(site->own->file)));
	row_set_text(row, "symbol",
		     site->function ? function_name(module->binary, site->function) : NULL);
	row_set_text(row, "file", site->own ? site->own->file : NULL);
	if (site->own)
		row_set_integer(row, "line", site->own->line);
	else
		row_set_null(row, "line");
	row_set_count(row, "samples", weight.samples);
	row_set_count(row, "period", weight.period);
	row_set_real(row, "percent", weight_percent(weight, hottest->total));
	return row;
}

static int add_functions(struct hottest *hottest, struct table *table)
{
	unsigned int key_bits = KEY_BIT(PROFILE_DSO) | KEY_BIT(PROFILE_SYMBOL);
	auto_call(map_free) struct map hottest_line = { 0 }; /* function -> site */
	auto_vec struct groups groups = { 0 };

	if (group_sites(hottest, key_bits | KEY_BIT(PROFILE_SRCLINE), &groups) < 0)
		return -ENOMEM;
	vec_for_each(line, &groups) {
		if (!line->hottest->own || !line->hottest->function)
			continue;

		struct map_entry *entry =
			map_put(&hottest_line, (uintptr_t)line->hottest->function);

		if (!entry)
			return -ENOMEM;
		entry->pointer = entry->pointer ?: (void *)line->hottest;
	}
	if (group_sites(hottest, key_bits, &groups) < 0)
		return -ENOMEM;
	vec_for_each(function, &groups) {
		const struct site *line =
			map_pointer(&hottest_line, (uintptr_t)function->hottest->function);

		add_row(hottest, table, line ?: function->hottest, function->weight);
	}
	return 0;
}

/* The library function that the user's own line calls, if the site is inside one. */
static const char *inlined_function(const struct site *site)
{
	const struct source_frame *frame = site->innermost;

	while (frame && frame->caller != site->own)
		frame = frame->caller;
	return frame ? frame->function : NULL;
}

/* A line that was inlined into several functions is still one line to change. */
static int add_lines(struct hottest *hottest, struct table *table)
{
	auto_vec struct groups lines = { 0 };

	if (group_sites(hottest, KEY_BIT(PROFILE_SRCLINE), &lines) < 0)
		return -ENOMEM;
	vec_for_each(line, &lines) {
		const struct source_frame *own = line->hottest->own;

		if (!own)
			continue;

		struct row *row = add_row(hottest, table, line->hottest, line->weight);

		row_set_text(
			row, "text",
			symbols_line_text(profile_symbols(hottest->profile), own->file, own->line));
		row_set_text(row, "function", own->function);
		row_set_text(row, "inlined", inlined_function(line->hottest));
	}
	return 0;
}

int profile_add_hottest(struct profile *profile, const char *event, struct result *result,
			struct tacho_error *err)
{
	auto_call(hottest_free) struct hottest hottest = { profile, event };

	if (list_sites(&hottest) < 0 || look_up(&hottest) < 0 ||
	    add_functions(&hottest, result_table(result, "profile")) < 0 ||
	    add_lines(&hottest, result_table(result, "lines")) < 0 ||
	    (hottest.total.samples >= LEAST_SAMPLES_FOR_NOTES &&
	     trust_note_binaries(profile, event, result) < 0))
		return error_no_memory(err);
	return 0;
}
