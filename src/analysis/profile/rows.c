/* Naming the samples, and writing their sums into a result. */
#include "analysis/profile/sites.h"
#include "base/error.h"
#include "base/text.h"

/* The shares from which a binary or a function is worth the time that looking into it takes. */
#define BINARY_PERCENT_FOR_NAMES 1.0
#define BINARY_PERCENT_FOR_LINES 5.0
#define FUNCTION_PERCENT_FOR_LINES 1.0

static void set_key(struct row *row, enum profile_key key, const struct site *site)
{
	const struct spot *spot = site->spot;

	switch (key) {
	case PROFILE_COMM:
		row_set_text(row, "comm", spot->thread->name);
		break;
	case PROFILE_PID:
		row_set_integer(row, "pid", spot->thread->pid);
		break;
	case PROFILE_TID:
		row_set_integer(row, "tid", spot->thread->tid);
		break;
	case PROFILE_DSO:
		row_set_text(row, "dso", spot->module ? spot->module->name : NULL);
		break;
	case PROFILE_SYMBOL:
		row_set_text(row, "symbol",
			     site->function ? function_name(spot->module->binary, site->function) :
					      NULL);
		break;
	default:
		row_set_text(row, "file", site->own ? site->own->file : NULL);
		if (site->own)
			row_set_integer(row, "line", site->own->line);
		else
			row_set_null(row, "line");
	}
}

static struct row *add_row(struct table *table, const struct sites *sites,
			   const struct profile_keys *keys, const struct group *group)
{
	struct row *row = table_add_row(table);

	row_set_text(row, "event", sites->event);
	for (size_t i = 0; i < keys->count; i++)
		set_key(row, keys->at[i], group->hottest);
	row_set_count(row, "samples", group->weight.samples);
	row_set_count(row, "period", group->weight.period);
	row_set_real(row, "percent", sites_percent(sites, group->weight));
	return row;
}

/* Finds the functions of the sites whose group has at least @percent. */
static void find_functions(struct profile *profile, struct sites *sites, double percent)
{
	vec_for_each(site, &sites->all) {
		struct event_totals *totals = &profile->totals[site->spot->event];

		totals->looked_up = true;
		if (site->group_percent < percent)
			continue;
		site_find_function(site);
		if (site->function && site->function->linkage)
			totals->named_samples += site->weight.samples;
	}
}

static int note_missing_names(struct sites *sites, struct result *result)
{
	auto_vec struct groups binaries = { 0 };
	int status = sites_group(sites, KEY_BIT(PROFILE_DSO), &binaries);

	vec_for_each(group, &binaries) {
		const struct module *module = group->hottest->spot->module;

		if (module && sites_percent(sites, group->weight) >= BINARY_PERCENT_FOR_LINES)
			binary_add_notes(module->binary, result);
	}
	return status;
}

static int add_event_rows(struct profile *profile, const char *event, struct result *result)
{
	auto_call(sites_free) struct sites sites = { 0 };
	auto_vec struct groups groups = { 0 };

	if (sites_list(profile, event, &sites) < 0)
		return -ENOMEM;
	if (profile->key_bits & KEY_BIT(PROFILE_SYMBOL))
		find_functions(profile, &sites, 0);
	if (profile->key_bits & KEY_BIT(PROFILE_SRCLINE))
		vec_for_each(site, &sites.all)
			site_find_line(site);
	if (sites_group(&sites, profile->key_bits, &groups) < 0)
		return -ENOMEM;
	vec_for_each(group, &groups)
		add_row(result_table(result, "profile"), &sites, &profile->keys, group);
	return note_missing_names(&sites, result);
}

int profile_add_rows(struct profile *profile, struct result *result, struct tacho_error *err)
{
	auto_call(intern_free) struct intern names = { 0 };

	result_table(result, "profile");
	for (size_t i = 0; i < profile->recording->events.len; i++)
		if (profile->totals[i].all.samples &&
		    !intern_string(&names, profile->recording->events.at[i].name))
			return error_no_memory(err);
	vec_for_each(name, &names.items)
		if (add_event_rows(profile, name->bytes, result) < 0)
			return error_no_memory(err);
	return 0;
}

static int look_up_hottest(struct profile *profile, struct sites *sites)
{
	auto_vec struct groups groups = { 0 };
	auto_vec struct VEC_OF(struct site *) candidates = { 0 };

	if (sites_group(sites, KEY_BIT(PROFILE_DSO), &groups) < 0)
		return -ENOMEM;
	find_functions(profile, sites, BINARY_PERCENT_FOR_NAMES);
	vec_for_each(site, &sites->all)
		if (site->group_percent >= BINARY_PERCENT_FOR_LINES &&
		    vec_push(&candidates, site) < 0)
			return -ENOMEM;
	if (sites_group(sites, KEY_BIT(PROFILE_DSO) | KEY_BIT(PROFILE_SYMBOL), &groups) < 0)
		return -ENOMEM;
	vec_for_each(site, &candidates)
		if ((*site)->group_percent >= FUNCTION_PERCENT_FOR_LINES)
			site_find_line(*site);
	return 0;
}

static const struct profile_keys place_keys = { 3,
						{ PROFILE_DSO, PROFILE_SYMBOL, PROFILE_SRCLINE } };

static int add_functions(struct sites *sites, struct table *table)
{
	unsigned int key_bits = KEY_BIT(PROFILE_DSO) | KEY_BIT(PROFILE_SYMBOL);
	auto_vec struct groups functions = { 0 };
	auto_vec struct groups lines = { 0 };

	if (sites_group(sites, key_bits, &functions) < 0 ||
	    sites_group(sites, key_bits | KEY_BIT(PROFILE_SRCLINE), &lines) < 0)
		return -ENOMEM;
	vec_for_each(function, &functions) {
		struct group shown = *function;

		/* Few functions have lines, so this search is made a few times. */
		for (size_t i = 0; function->hottest->own && i < lines.len; i++) {
			shown.hottest = lines.at[i].hottest;
			if (shown.hottest->own &&
			    shown.hottest->function == function->hottest->function &&
			    shown.hottest->spot->module == function->hottest->spot->module)
				break;
			shown.hottest = function->hottest;
		}
		add_row(table, sites, &place_keys, &shown);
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
static int add_lines(struct profile *profile, struct sites *sites, struct table *table)
{
	auto_vec struct groups lines = { 0 };

	if (sites_group(sites, KEY_BIT(PROFILE_SRCLINE), &lines) < 0)
		return -ENOMEM;
	vec_for_each(line, &lines) {
		const struct source_frame *own = line->hottest->own;

		if (!own)
			continue;

		struct row *row = add_row(table, sites, &place_keys, line);

		row_set_text(
			row, "text",
			symbols_line_text(profile->resolver.modules.symbols, own->file, own->line));
		row_set_text(row, "function", own->function);
		row_set_text(row, "inlined", inlined_function(line->hottest));
	}
	return 0;
}

int profile_add_hottest(struct profile *profile, const char *event, struct result *result,
			struct tacho_error *err)
{
	auto_call(sites_free) struct sites sites = { 0 };

	if (sites_list(profile, event, &sites) < 0 || look_up_hottest(profile, &sites) < 0 ||
	    add_functions(&sites, result_table(result, "profile")) < 0 ||
	    add_lines(profile, &sites, result_table(result, "lines")) < 0 ||
	    note_missing_names(&sites, result) < 0)
		return error_no_memory(err);
	return 0;
}
