#include "analysis/explore/ranking.h"

#define LIBRARY_PERCENT_FOR_NOTES 5.0

struct ranker {
	struct ranking *ranking;
	struct intern keys;
};

static void ranker_free(struct ranker *ranker)
{
	intern_free(&ranker->keys);
}

/* Ties go by the order of the recording, so that every run gives one order. */
static int compare_self(const void *left, const void *right)
{
	const struct rank *a = left, *b = right;

	return weight_compare(a->self, b->self)		       ?:
		       weight_compare(a->total, b->total)      ?:
		       compare_numbers(a->counted, b->counted) ?:
		       compare_numbers(a->location.place, b->location.place);
}

static int compare_total(const void *left, const void *right)
{
	const struct rank *a = left, *b = right;

	return weight_compare(a->total, b->total) ?: compare_self(a, b);
}

void ranking_sort_by_total(struct ranking *ranking)
{
	vec_sort(ranking, compare_total);
}

static struct rank_key key_of(const struct location *location, const struct thread *thread,
			      enum grouping grouping)
{
	const struct source_frame *line = grouping == BY_LINE ? location_line(location) : NULL;

	if (line)
		return (struct rank_key){ line->file, line->line };
	if (grouping == BY_THREAD)
		return (struct rank_key){ thread };
	if (grouping == BY_LIBRARY)
		return (struct rank_key){ procedure_library(location->procedure) };
	return (struct rank_key){ location->procedure };
}

/* The index of the entry, which is added if it is new; or -ENOMEM. */
static int64_t find_rank(struct ranker *ranker, const struct location *location,
			 const struct thread *thread, enum grouping grouping)
{
	struct rank rank = { key_of(location, thread, grouping), *location, thread };
	int64_t index = intern_bytes(&ranker->keys, &rank.key, sizeof(rank.key));

	if (index >= 0 && (size_t)index == ranker->ranking->len &&
	    vec_push(ranker->ranking, rank) < 0)
		return -ENOMEM;
	return index;
}

static void count(struct rank *rank, const struct stack_sum *stack, bool own)
{
	if (own)
		weight_add(&rank->self, stack->weight);
	if (rank->counted != stack)
		weight_add(&rank->total, stack->weight);
	traits_add(&rank->traits, &stack->traits, own);
	rank->counted = stack;
}

int ranking_make(struct ranking *ranking, const struct hotspots *hotspots,
		 const struct focus *focus, enum grouping grouping)
{
	auto_call(ranker_free) struct ranker ranker = { ranking };
	/* For each location, 1 + the index of its entry once that is known. */
	auto_free int64_t *known = calloc(hotspots->locations.len + 1, sizeof(*known));
	bool whole_stack = grouping == BY_FUNCTION || grouping == BY_LIBRARY;

	ranking->len = 0;
	if (!known)
		return -ENOMEM;
	vec_for_each(stack, &hotspots->stacks) {
		size_t depth = whole_stack ? stack->depth : 1;

		for (size_t level = 0; focus_holds(focus, stack) && level < depth; level++) {
			int64_t *entry = &known[hotspots->frames.at[stack->first + level]];

			if (!*entry || grouping == BY_THREAD)
				*entry = 1 + find_rank(&ranker,
						       hotspots_frame(hotspots, stack, level),
						       stack->thread, grouping);
			if (*entry <= 0 || !ranking->at)
				return -ENOMEM;
			count(&ranking->at[*entry - 1], stack, level == 0);
		}
	}
	vec_sort(ranking, compare_self);
	return 0;
}

/* The level that follows @chain in @stack, or -1. */
static ptrdiff_t level_after(const struct hotspots *hotspots, const struct stack_sum *stack,
			     enum direction direction, const struct procedure *const *chain,
			     size_t length)
{
	ptrdiff_t level = hotspots_find_frame(hotspots, stack, chain[0], direction == TO_CALLERS);

	for (size_t i = 0; level >= 0 && i < length; i++) {
		if (hotspots_frame(hotspots, stack, (size_t)level)->procedure != chain[i])
			return -1;
		level += direction == TO_CALLERS ? 1 : -1;
		if ((size_t)level == stack->depth)
			return -1;
	}
	return level;
}

int ranking_neighbours(struct ranking *ranking, const struct hotspots *hotspots,
		       const struct focus *focus, enum direction direction,
		       const struct procedure *const *chain, size_t length)
{
	auto_call(ranker_free) struct ranker ranker = { ranking };

	ranking->len = 0;
	vec_for_each(stack, &hotspots->stacks) {
		ptrdiff_t level = focus_holds(focus, stack) ?
					  level_after(hotspots, stack, direction, chain, length) :
					  -1;

		if (level < 0)
			continue;

		int64_t index = find_rank(&ranker, hotspots_frame(hotspots, stack, (size_t)level),
					  stack->thread, BY_FUNCTION);

		if (index < 0)
			return -ENOMEM;
		count(&ranking->at[index], stack,
		      (size_t)level == (direction == TO_CALLERS ? stack->depth - 1 : 0));
	}
	ranking_sort_by_total(ranking);
	return 0;
}

struct row *ranking_add_row(struct table *table, const struct hotspots *hotspots, const char *event,
			    const struct rank *rank, struct weight whole)
{
	const struct procedure *procedure = rank->location.procedure;
	struct row *row = table_add_row(table);

	row_set_text(row, "event", event);
	row_set_text(row, "dso", procedure->module ? procedure_library(procedure) : NULL);
	row_set_text(row, "symbol", procedure->function ? procedure_name(procedure) : NULL);
	row_set_count(row, "samples", rank->self.samples);
	row_set_count(row, "period", rank->self.period);
	row_set_real(row, "percent", weight_percent(rank->self, whole));
	if (hotspots->has_stacks)
		row_set_real(row, "total_percent", weight_percent(rank->total, whole));
	traits_describe(&rank->traits, hotspots_kinds(hotspots, event), row);
	return row;
}

int ranking_add_functions(const struct hotspots *hotspots, struct result *result)
{
	struct table *events = result_table(result, "events");
	struct table *profile = result_table(result, "profile");
	auto_vec struct ranking functions = { 0 };

	vec_for_each(event, &hotspots->events) {
		struct focus focus = { *event };
		struct weight whole = hotspots_total(hotspots, &focus);
		struct row *row = table_add_row(events);

		row_set_text(row, "event", *event);
		row_set_count(row, "samples", whole.samples);
		row_set_count(row, "period", whole.period);
		if (ranking_make(&functions, hotspots, &focus, BY_FUNCTION) < 0)
			return -ENOMEM;
		vec_for_each(rank, &functions)
			ranking_add_row(profile, hotspots, *event, rank, whole);
	}
	return 0;
}

int ranking_add_notes(const struct hotspots *hotspots, const char *event, struct result *result)
{
	auto_vec struct ranking libraries = { 0 };
	struct focus focus = { event };
	struct weight whole = hotspots_total(hotspots, &focus);
	int status = ranking_make(&libraries, hotspots, &focus, BY_LIBRARY);

	vec_for_each(library, &libraries) {
		const struct module *module = library->location.procedure->module;

		if (module && weight_percent(library->self, whole) >= LIBRARY_PERCENT_FOR_NOTES)
			binary_add_notes(module->binary, result);
	}
	return status;
}
