#include "analysis/diff/diff.h"

#include <math.h>

#include "analysis/diff/inputs.h"
#include "analysis/diff/judgement.h"
#include "base/error.h"
#include "stream/recording.h"

struct diff {
	const struct result *sides[SIDES];
	const struct diff_options *options;
	struct result *result;
	struct pairs totals; /* of "events" */
	size_t compared;
	size_t gated;
	size_t failures;
	bool noise_unknown;
};

static void diff_free(struct diff *diff)
{
	pairs_free(&diff->totals);
}

static const struct pair *total_of(const struct diff *diff, const char *event)
{
	/* The key of a pair is its name, a NUL, and then no event. */
	int64_t id = event ? intern_find(&diff->totals.names, event, strlen(event) + 1) : -1;

	return id < 0 ? NULL : &diff->totals.all.at[id];
}

/* These count what the rest of the machine did to the program. */
static bool is_scheduling(const char *event)
{
	static const char *const names[] = { "context-switches", "cs", "cpu-migrations",
					     "migrations", RECORDED_OFF_CPU };

	for (size_t i = 0; event && i < ARRAY_SIZE(names); i++) {
		const char *rest = text_after(event, names[i]);

		if (rest && (!*rest || *rest == ':'))
			return true;
	}
	return false;
}

/*
 * A part of a profile is judged by what it adds to the whole. It is excused if it is new, as a
 * renamed function is, or if the whole shrank, as when work moved into it.
 */
static void apply_gate(struct diff *diff, const struct subject *subject, const struct pair *pair,
		       struct judgement it, struct row *row)
{
	const struct pair *total = total_of(diff, pair->event);
	bool chosen = diff->options->filter->events.items.len;
	const char *event = row_text(pair->row, "event");
	double growth =
		100 * (it.after - it.before) / (total ? total->of[BEFORE].value : it.before);

	if (total)
		row_set_real(row, "impact_percent", growth);
	/* A recording's samples say what the program cost, and its length what else ran. */
	if (!event && text_equal(row_text(result_top(diff->sides[AFTER]), "command"), "report"))
		return;
	if (isnan(diff->options->fail_above) || !subject->cost || isnan(it.after - it.before) ||
	    (chosen ? !event : is_scheduling(event)))
		return;

	bool excused = total && (!pair->of[BEFORE].rows ||
				 judgement_is(pair_judge(&diff->totals.subject, total), "less"));
	bool failed = judgement_is(it, "more") && growth > diff->options->fail_above && !excused;

	row_set_flag(row, "failed", failed);
	diff->gated++;
	diff->failures += failed;
}

static void set_side(struct row *row, const char *key, const struct amount *amount, double value)
{
	if (amount->text)
		row_set_text(row, key, amount->text);
	else if (value >= 0 && value < 0x1p64 && value == floor(value))
		row_set_count(row, key, (uint64_t)value);
	else
		row_set_real(row, key, value);
}

static void add_change(struct diff *diff, const struct pairs *pairs, const struct pair *pair)
{
	const struct subject *subject = &pairs->subject;
	const struct pair *total = total_of(diff, pair->event);
	struct judgement it = pair_judge(subject, pair);
	enum quality quality = quality_worst(pair->of[BEFORE].quality, pair->of[AFTER].quality);
	struct row *row = table_add_row(result_table(diff->result, "changes"));

	if (subject_is_sampled(subject))
		quality = quality_worst(quality, QUALITY_ESTIMATED);
	pairs_copy_keys(pairs, pair, row);
	row_set_text(row, "source", subject->table);
	row_set_text(row, "name", pair->name);
	row_set_text(row, "unit",
		     subject->unit ?:
			     row_text(total ? total->row : pair->row, "unit") ?:
			     "");
	set_side(row, "before", &pair->of[BEFORE], it.before);
	set_side(row, "after", &pair->of[AFTER], it.after);
	row_set_real(row, "change", it.after - it.before);
	row_set_real(row, "change_percent", 100 * (it.after - it.before) / fabs(it.before));
	row_set_real(row, "noise", it.noise);
	row_set_text(row, "verdict", it.verdict);
	row_set_text(row, "quality", quality_name(quality));
	if (subject->kind == SUBJECT_RANKING) {
		row_set_real(row, "before_percent", pair->of[BEFORE].percent);
		row_set_real(row, "after_percent", pair->of[AFTER].percent);
	}
	apply_gate(diff, subject, pair, it, row);
	diff->compared += it.verdict && !judgement_is(it, "new") && !judgement_is(it, "gone");
	diff->noise_unknown |= text_equal(subject->table, "counters") && isnan(it.noise) &&
			       (judgement_is(it, "more") || judgement_is(it, "less"));
}

static int collect(const struct diff *diff, const char *table, struct pairs *pairs)
{
	const struct row *row = subject_row(diff->sides[BEFORE], table, 0) ?:
					subject_row(diff->sides[AFTER], table, 0);

	if (!row || !row_field(result_top(diff->sides[AFTER]), table) ||
	    !subject_find(table, row, &pairs->subject))
		return 0;
	subject_narrow(&pairs->subject, row, diff->options->all_keys);
	for (enum side side = BEFORE; side < SIDES; side++) {
		double runs = row_number(subject_row(diff->sides[side], "run", 0), "repeats");

		for (size_t i = 0; (row = subject_row(diff->sides[side], table, i)); i++) {
			const char *event = row_text(row, "event");

			if ((event && !filter_passes_event(diff->options->filter, event)) ||
			    (pairs->subject.kind == SUBJECT_TOTAL &&
			     row_number(row, "samples") == 0))
				continue;
			if (pairs_add(pairs, side, row, runs) < 0)
				return -ENOMEM;
		}
	}
	return 0;
}

/* By event, and then the largest change first. */
static int compare_pairs(const void *left, const void *right, void *context)
{
	const struct pair *a = left, *b = right;

	return compare_numbers(total_of(context, a->event), total_of(context, b->event)) ?:
	       compare_numbers(fabs(b->of[AFTER].value - b->of[BEFORE].value),
			       fabs(a->of[AFTER].value - a->of[BEFORE].value)) ?:
		       strcmp(a->name, b->name);
}

static bool on_both_sides(const struct pair *pair)
{
	return pair->of[BEFORE].rows && pair->of[AFTER].rows;
}

static int compare_table(struct diff *diff, const char *table)
{
	auto_call(pairs_free) struct pairs pairs = { 0 };

	if (collect(diff, table, &pairs) < 0)
		return -ENOMEM;
	if (pairs.subject.kind == SUBJECT_RANKING && pairs.all.len)
		qsort_r(pairs.all.at, pairs.all.len, sizeof(*pairs.all.at), compare_pairs, diff);
	vec_for_each(pair, &pairs.all) {
		const struct pair *total = total_of(diff, pair->event);

		if (!total || on_both_sides(total))
			add_change(diff, &pairs, pair);
	}
	return 0;
}

/* The trees of the first event that both have. */
static void copy_call_trees(const struct diff *diff)
{
	const struct table *before = result_find_table(diff->sides[BEFORE], "call_trees");
	const struct table *after = result_find_table(diff->sides[AFTER], "call_trees");

	for (size_t i = 0; i < table_length(before); i++) {
		const char *event = row_text(table_row(before, i), "event");
		const struct pair *total = total_of(diff, event);
		const struct row *trees[SIDES] = {
			table_row(before, i),
			total ? table_find_row(after, "event", event) : NULL,
		};

		for (enum side side = BEFORE; trees[AFTER] && side < SIDES; side++) {
			struct row *copy = table_add_row(result_table(diff->result, "call_trees"));

			row_set_text(copy, "side", side == BEFORE ? "before" : "after");
			row_copy(copy, trees[side]);
		}
		if (trees[AFTER])
			return;
	}
}

static int refuse(struct diff_input before, struct diff_input after, const char *what,
		  struct tacho_error *err)
{
	error_describe(err, ENODATA, "%s and %s have %s in common", before.path, after.path, what);
	error_remedy(err, "measure both with the same command and events");
	return -ENODATA;
}

int diff_results(struct diff_input before, struct diff_input after,
		 const struct diff_options *options, struct result *result, struct tacho_error *err)
{
	static const char *const first[] = { "run", "events" };
	auto_call(diff_free) struct diff diff = {
		.sides = { before.result, after.result },
		.options = options,
		.result = result,
	};
	int status = collect(&diff, "events", &diff.totals);

	inputs_describe(result, "before", before);
	inputs_describe(result, "after", after);
	for (size_t i = 0; i < ARRAY_SIZE(first); i++)
		status = status ?: compare_table(&diff, first[i]);
	for (const struct field *field = result_top(before.result)->fields; field;
	     field = field->next)
		if (field->type == FIELD_TABLE && !text_equal(field->key, "events"))
			status = status ?: compare_table(&diff, field->key);
	if (status < 0)
		return error_no_memory(err);
	if (!diff.compared)
		return refuse(before, after, "no measurement", err);
	if (!isnan(options->fail_above)) {
		struct row *gate = row_child(result_top(result), "gate");

		if (!diff.gated)
			return refuse(before, after, "no cost for --fail-above to judge", err);
		row_set_real(gate, "fail_above_percent", options->fail_above);
		row_set_count(gate, "judged", diff.gated);
		row_set_count(gate, "failures", diff.failures);
	}
	copy_call_trees(&diff);
	inputs_note_differences(result, before.result, after.result);
	if (diff.noise_unknown)
		result_note(result, "Whether the counters changed by more than noise is unknown.",
			    "One run does not show how much runs vary.",
			    "Measure each side with 'tacho stat -r 5'.");
	return 0;
}

bool diff_failed(const struct result *result)
{
	return row_number(row_find_child(result_top(result), "gate"), "failures") > 0;
}
