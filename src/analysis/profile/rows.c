/*
 * The table "profile": what each combination of the sort keys holds, itself and with its callees.
 */
#include "analysis/profile/call_tree.h"
#include "analysis/profile/ratios.h"
#include "analysis/profile/trust.h"
#include "base/error.h"

/* Source text is read for lines from this share on. */
#define PERCENT_FOR_TEXT 0.1

#define TREE_KEYS (KEY_BIT(PROFILE_COMM) | KEY_BIT(PROFILE_DSO) | KEY_BIT(PROFILE_SYMBOL))

struct sum {
	uint32_t origin; /* two labels */
	uint32_t frame;
	struct weight self;
	struct weight total;
	const struct tree_node
		*counted_to; /* a recursive call before this is in the total already */
};

/* Of one event. */
struct sums {
	struct VEC_OF(struct sum) all;
	struct map by_labels;
};

struct summary {
	const struct naming *naming;
	struct named_events events;
	struct VEC_OF(struct sums) sums; /* of each of them */
};

static void summary_free(struct summary *summary)
{
	vec_for_each(sums, &summary->sums) {
		vec_free(&sums->all);
		map_free(&sums->by_labels);
	}
	vec_free(&summary->sums);
	vec_free(&summary->events);
}

static uint64_t key_of(uint32_t origin, uint32_t frame)
{
	return (uint64_t)origin << 32 | frame;
}

static struct sum *sum_of(struct sums *sums, uint32_t origin, uint32_t frame)
{
	struct map_entry *entry = map_put(&sums->by_labels, key_of(origin, frame));

	if (!entry || (!entry->number && vec_push(&sums->all, (struct sum){ origin, frame }) < 0))
		return NULL;
	entry->number = entry->number ?: sums->all.len;
	return &sums->all.at[entry->number - 1];
}

static int sum_origin(const struct naming *naming, const struct tree_node *origin,
		      struct sums *sums)
{
	for (const struct tree_node *node = origin + 1; node < origin + origin->size; node++) {
		struct sum *sum = sum_of(sums, origin->label, node->label);
		const struct tree_node *owner = node;

		if (sum && (!sum->counted_to || node >= sum->counted_to)) {
			weight_add(&sum->total, node->total);
			sum->counted_to = node + node->size;
		}
		/*
		 * Inlined code is part of the function that holds it, as in a profile without
		 * stacks.
		 */
		while (node->self.samples && naming_label(naming, owner->label)->inlined)
			owner = &naming->tree.nodes.at[owner->parent];
		if (sum && owner != node)
			sum = sum_of(sums, origin->label, owner->label);
		if (!sum)
			return -ENOMEM;
		weight_add(&sum->self, node->self);
	}
	return 0;
}

static int compare_by_self(const void *left, const void *right)
{
	const struct sum *a = *(const struct sum *const *)left,
			 *b = *(const struct sum *const *)right;

	return weight_compare(a->self, b->self)		  ?:
		       weight_compare(a->total, b->total) ?:
							    compare_numbers(a, b);
}

static int compare_by_total(const void *left, const void *right)
{
	const struct sum *a = *(const struct sum *const *)left,
			 *b = *(const struct sum *const *)right;

	return weight_compare(a->total, b->total) ?: compare_numbers(a, b);
}

static void set_number(struct row *row, const char *key, bool known, int64_t number)
{
	if (known)
		row_set_integer(row, key, number);
	else
		row_set_null(row, key);
}

static void set_key(struct row *row, enum profile_key key, const struct label *origin,
		    const struct label *frame)
{
	switch (key) {
	case PROFILE_COMM:
		row_set_text(row, "comm", origin->comm);
		break;
	case PROFILE_PID:
		set_number(row, "pid", origin->pid >= 0, origin->pid);
		break;
	case PROFILE_TID:
		set_number(row, "tid", origin->tid >= 0, origin->tid);
		break;
	case PROFILE_CPU:
		set_number(row, "cpu", origin->cpu >= 0, origin->cpu);
		break;
	case PROFILE_WAIT:
		row_set_text(row, "wait", origin->wait);
		break;
	case PROFILE_DSO:
		row_set_text(row, "dso", frame->dso);
		break;
	case PROFILE_SYMBOL:
		row_set_text(row, "symbol", frame->symbol);
		break;
	default:
		row_set_text(row, "file", frame->file);
		if (key == PROFILE_SRCLINE)
			set_number(row, "line", frame->file, frame->line);
	}
}

static double period_in(const struct summary *summary, const struct named_event *event,
			const struct sum *like)
{
	const struct sums *sums = &summary->sums.at[event - summary->events.at];
	const struct map_entry *entry =
		map_find(&sums->by_labels, key_of(like->origin, like->frame));

	return entry ? (double)sums->all.at[entry->number - 1].self.period : 0;
}

static void set_ratios(struct row *row, const struct summary *summary, const struct ratios *ratios,
		       const struct sum *sum)
{
	for (const struct ratio *ratio = ratios->at; ratio < ratios->at + ratios->count; ratio++)
		row_set_real(row, ratio->key,
			     sum->self.samples < SAMPLES_FOR_RATIOS ?
				     NAN :
				     ratio->factor * period_in(summary, ratio->above, sum) /
					     period_in(summary, ratio->below, sum));
	if (ratios->count)
		row_set_text(row, "ratio_quality", quality_name(QUALITY_ESTIMATED));
}

static struct row *add_row(const struct naming *naming, const struct named_event *event,
			   const struct sum *sum, struct table *table)
{
	const struct profile *profile = naming->profile;
	const struct profile_keys *keys = &profile->options.keys;
	const struct label *frame = naming_label(naming, sum->frame);
	double percent = weight_percent(sum->self, event->whole);
	struct row *row = table_add_row(table);

	row_set_text(row, "event", profile_event_name(profile, event->index));
	for (size_t i = 0; i < keys->count; i++)
		set_key(row, keys->at[i], naming_label(naming, sum->origin), frame);
	if (frame->inlined)
		row_set_flag(row, "inlined", true);
	row_set_count(row, "samples", sum->self.samples);
	row_set_count(row, "period", sum->self.period);
	row_set_real(row, "percent", percent);
	if (profile_has_callers(profile, event->index)) {
		row_set_count(row, "total_samples", sum->total.samples);
		row_set_count(row, "total_period", sum->total.period);
		row_set_real(row, "total_percent", weight_percent(sum->total, event->whole));
	}
	if (frame->line && percent >= PERCENT_FOR_TEXT)
		row_set_text(row, "text",
			     symbols_line_text(profile_symbols(profile), frame->file, frame->line));
	return row;
}

static int add_event_rows(const struct summary *summary, const struct named_event *event,
			  struct table *table)
{
	const struct profile *profile = summary->naming->profile;
	enum profile_order order = profile->options.order;
	struct ratios ratios = ratios_of_group(profile, &summary->events, event);
	auto_vec struct VEC_OF(const struct sum *) shown = { 0 };

	vec_for_each(sum, &summary->sums.at[event - summary->events.at].all) {
		struct weight judged = order == PROFILE_BY_TOTAL ? sum->total : sum->self;

		if ((order == PROFILE_SELF_ONLY && !sum->self.samples) ||
		    weight_percent(judged, event->whole) < profile->options.percent_limit)
			continue;
		if (vec_push(&shown, sum) < 0)
			return -ENOMEM;
	}
	vec_sort(&shown, order == PROFILE_BY_TOTAL ? compare_by_total : compare_by_self);
	vec_for_each(sum, &shown)
		set_ratios(add_row(summary->naming, event, *sum, table), summary, &ratios, *sum);
	return 0;
}

static int add_all_rows(const struct naming *naming, struct table *table)
{
	auto_call(summary_free) struct summary summary = { naming };

	if (naming_events(naming, &summary.events) < 0)
		return -ENOMEM;
	vec_for_each(event, &summary.events) {
		struct sums *sums = vec_extend(&summary.sums, 1);

		if (!sums)
			return -ENOMEM;
		tree_for_each_child(origin, event->node)
			if (sum_origin(naming, origin, sums) < 0)
				return -ENOMEM;
	}
	vec_for_each(event, &summary.events)
		if (add_event_rows(&summary, event, table) < 0)
			return -ENOMEM;
	return 0;
}

/* As a rule the tree behind the rows is already the one to store. */
static int add_call_trees(struct naming *naming, struct result *result)
{
	struct profile *profile = naming->profile;
	const struct profile_options *options = &profile->options;
	struct naming wanted = {
		.profile = profile,
		.key_bits = TREE_KEYS |
			    (options->tree == PROFILE_TREE_OF_LINES ? KEY_BIT(PROFILE_SRCLINE) : 0),
		.with_inlined = options->with_inlined,
		.wait_is_leaf = profile->waits.items.len > 0,
	};

	if (wanted.key_bits != naming->key_bits || wanted.with_inlined != naming->with_inlined ||
	    wanted.wait_is_leaf) {
		naming_free(naming);
		*naming = wanted;
		if (naming_build(naming) < 0)
			return -ENOMEM;
	}
	return call_trees_store(naming, result_table(result, "call_trees"));
}

int profile_add_call_trees(struct profile *profile, struct result *result)
{
	auto_call(naming_free) struct naming naming = { .profile = profile };

	return add_call_trees(&naming, result);
}

int profile_add_rows(struct profile *profile, struct result *result, struct tacho_error *err)
{
	const struct profile_options *options = &profile->options;
	bool by_symbol = profile->key_bits & KEY_BIT(PROFILE_SYMBOL);
	bool by_line = profile->key_bits & LINE_KEYS;
	auto_call(naming_free) struct naming naming = {
		.profile = profile,
		.key_bits = profile->key_bits,
		.with_inlined = options->with_inlined && by_symbol && !by_line,
	};

	row_set_text(result_top(result), "ranked_by",
		     options->order == PROFILE_BY_TOTAL ? "total" : "self");
	if (naming_build(&naming) < 0 ||
	    add_all_rows(&naming, result_table(result, "profile")) < 0 ||
	    (options->tree && add_call_trees(&naming, result) < 0) ||
	    ((by_symbol || by_line || options->tree) && trust_judge(profile, result) < 0) ||
	    trust_note_binaries(profile, NULL, result) < 0)
		return error_no_memory(err);
	return 0;
}
