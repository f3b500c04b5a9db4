#include "analysis/profile/trust.h"

#include "analysis/profile/naming.h"
#include "base/figure.h"
#include "event/event.h"

#define BINARY_PERCENT_FOR_NOTES 5.0
#define GOOD_STACKS_PERCENT 90.0

enum verdict {
	STACK_CUT,
	STACK_UNJUDGED, /* it ends in code whose file is missing */
	STACK_WHOLE,
};

/* Frame pointers lead no further than these. */
static bool starts_threads(const char *name)
{
	static const char *const names[] = {
		"main",		  "_start",	    "__libc_start_main", "__libc_start_call_main",
		"_dl_start",	  "_dl_start_user", "start_thread",	 "thread_start",
		"runtime.goexit", "runtime.main",   "kthread",		 "cpu_startup_entry",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (name[0] == names[i][0] && text_equal(name, names[i]))
			return true;
	return false;
}

struct frame_facts {
	bool known;
	bool named;
	bool starts_threads;
};

static struct frame_facts facts_of(const struct profile *profile, const struct frame *frame)
{
	/* What shows only lines reads no symbols, and names a sample by giving its line. */
	if (!(profile->key_bits & KEY_BIT(PROFILE_SYMBOL)) && profile->key_bits & LINE_KEYS &&
	    !profile->options.with_callers && !profile->options.tree)
		return (struct frame_facts){ .named = frame_source(frame) };

	const struct function *function = frame_function(frame);
	const char *name = function ? function->linkage : NULL;

	return (struct frame_facts){ function != NULL, name != NULL, name && starts_threads(name) };
}

static enum verdict judge_outermost(struct profile *profile, const struct frame *frame,
				    struct frame_facts facts)
{
	if (!frame->module)
		return STACK_CUT;
	if (!facts.known)
		return STACK_UNJUDGED;

	const struct cfi_rule *rule =
		cfi_find(&profile->resolver.unwinder.rules, frame->module->binary, frame->place);

	return rule->kind == CFI_OUTERMOST ? STACK_WHOLE : STACK_CUT;
}

static double whole_percent(const struct event_totals *totals)
{
	uint64_t judged = totals->whole_stacks + totals->cut_stacks;

	return judged * 2 > totals->looked_up ?
		       100.0 * (double)totals->whole_stacks / (double)judged :
		       NAN;
}

static void note_cut_stacks(const struct profile *profile, uint32_t event, struct result *result)
{
	const struct perf_event_attr *attr = &profile->recording->events.at[event].attr;
	double percent = whole_percent(&profile->totals.at[event]);
	const char *cause = "The others end in code that has no frame pointers or no unwind rules.";

	/* A recorder that unwound the stacks has given its own note, and knows the cause. */
	if (!isnan(row_number(row_find_child(result_top(result), "sampling"),
			      "whole_stacks_percent")))
		return;
	if (!(percent < GOOD_STACKS_PERCENT) || profile->totals.at[event].cut_stacks < 10)
		return;
	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		cause = result_printf(result,
				      "Only %s of each stack were recorded, or some code has no "
				      "unwind rules.",
				      figure_bytes(attr->sample_stack_user).text);
	else if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
		cause = "The CPU remembers only the latest 16 or 32 calls.";
	result_note(result,
		    result_printf(result,
				  "Only %s of the stacks reach their thread's entry, so the totals "
				  "of callers are too low.",
				  figure_percent(percent).text),
		    cause, "Record with 'tacho record -g', which needs no frame pointers.");
}

int trust_judge(struct profile *profile, struct result *result)
{
	const struct stacks *stacks = &profile->resolver.stacks;
	auto_free struct frame_facts *facts = calloc(stacks->frames.items.len + 1, sizeof(*facts));
	auto_free uint8_t *verdicts = calloc(stacks->all.len + 1, sizeof(*verdicts));

	if (!facts || !verdicts)
		return -ENOMEM;
	for (size_t i = 0; i < stacks->frames.items.len; i++)
		facts[i] = facts_of(profile, stacks_frame(stacks, i));
	for (size_t id = STACK_NONE + 1; id < stacks->all.len; id++) {
		struct stack stack = stacks->all.at[id];

		if (facts[stack.frame].starts_threads)
			verdicts[id] = STACK_WHOLE;
		else if (stack.caller != STACK_NONE)
			verdicts[id] = verdicts[stack.caller];
		else if (profile->options.with_callers)
			verdicts[id] = judge_outermost(profile, stacks_top(stacks, id),
						       facts[stack.frame]);
	}
	vec_for_each(tally, &profile->tallies) {
		uint32_t event = profile_origin(profile, tally->origin)->event;
		struct event_totals *totals = &profile->totals.at[event];
		uint64_t samples = tally->weight.samples;

		totals->looked_up += samples;
		totals->named += facts[stacks->all.at[tally->stack].frame].named ? samples : 0;
		/* Stacks that were cut on request say nothing about the recording. */
		if (!totals->has_callers || profile->options.max_depth)
			continue;
		totals->whole_stacks += verdicts[tally->stack] == STACK_WHOLE ? samples : 0;
		totals->cut_stacks += verdicts[tally->stack] == STACK_CUT ? samples : 0;
	}
	for (size_t event = 0; event < profile->totals.len; event++)
		if (profile->totals.at[event].leader == event)
			note_cut_stacks(profile, event, result);
	return 0;
}

static void note_unknown_code(double percent, struct result *result)
{
	result_note(
		result,
		result_printf(result, "%s of the samples fell in no known code.",
			      figure_percent(percent).text),
		"The recording does not say what was mapped there: the kernel, which was hidden "
		"from the recorder; a virtual machine's guest; or code whose record was lost.",
		"Record as root to see the kernel.");
}

int trust_note_binaries(const struct profile *profile, const char *event, struct result *result)
{
	auto_vec struct VEC_OF(struct binary *) binaries = { 0 }; /* in a repeatable order */
	auto_call(map_free) struct map by_binary = { 0 };
	uint64_t all = 0;

	vec_for_each(tally, &profile->tallies) {
		const struct frame *frame = stacks_top(&profile->resolver.stacks, tally->stack);
		struct binary *binary = frame->module ? frame->module->binary : NULL;
		uint32_t its_event = profile_origin(profile, tally->origin)->event;

		if ((event && !text_equal(event, profile_event_name(profile, its_event))) ||
		    !profile_passes(profile, tally->origin, frame))
			continue;

		struct map_entry *entry = map_put(&by_binary, (uintptr_t)binary);

		if (!entry || (!entry->number && vec_push(&binaries, binary) < 0))
			return -ENOMEM;
		entry->number += tally->weight.samples;
		all += tally->weight.samples;
	}
	vec_for_each(binary, &binaries) {
		double percent = 100.0 * (double)map_find(&by_binary, (uintptr_t)*binary)->number /
				 (double)all;

		if (percent >= BINARY_PERCENT_FOR_NOTES && *binary)
			binary_add_notes(*binary, result);
		else if (percent >= BINARY_PERCENT_FOR_NOTES)
			note_unknown_code(percent, result);
	}
	return 0;
}

static const char *unit_of(const struct recorded_event *event)
{
	return attr_is_clock(&event->attr) || text_equal(event->name, RECORDED_OFF_CPU) ? "ns" : "";
}

/* The totals still hold what these filters leave out. */
static void describe_kept(const struct profile *profile, size_t event, struct row *row)
{
	const struct filter *filter = profile->options.filter;
	struct weight kept = { 0 };

	if (!filter_chooses_code(filter))
		return;
	vec_for_each(tally, &profile->tallies)
		if (profile_origin(profile, tally->origin)->event == event &&
		    profile_passes(profile, tally->origin,
				   stacks_top(&profile->resolver.stacks, tally->stack)))
			weight_add(&kept, tally->weight);
	row_set_count(row, "kept_samples", kept.samples);
	row_set_count(row, "kept_period", kept.period);
	row_set_text(row, "shares_of", filter->relative ? "kept" : "all");
}

void profile_add_events(const struct profile *profile, struct result *result)
{
	static const struct event_totals none;
	struct table *table = result_table(result, "events");

	for (size_t i = 0; i < profile->recording->events.len; i++) {
		const struct recorded_event *event = &profile->recording->events.at[i];
		const struct event_totals *totals =
			i < profile->totals.len ? &profile->totals.at[i] : &none;
		struct row *row = table_add_row(table);

		row_set_text(row, "event", event->name);
		row_set_count(row, "samples", totals->all.samples);
		row_set_count(row, "period", totals->all.period);
		row_set_text(row, "unit", unit_of(event));
		row_set_flag(row, "user_only", event->attr.exclude_kernel);
		if (totals->all.samples && totals->leader != i)
			row_set_text(row, "leader", profile_event_name(profile, totals->leader));
		row_set_real(row, "named_percent",
			     totals->looked_up ?
				     100.0 * (double)totals->named / (double)totals->looked_up :
				     NAN);
		if (totals->has_callers)
			row_set_real(row, "whole_stacks_percent", whole_percent(totals));
		describe_kept(profile, i, row);
	}
}
