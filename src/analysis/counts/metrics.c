#include "analysis/counts/metrics.h"

#include "base/text.h"

/* The clock of a whole CPU also runs while it is idle, which changes what some ratios mean. */
enum idle_time {
	IDLE_EITHER,
	IDLE_LEFT_OUT,
	IDLE_INCLUDED,
};

struct formula {
	const char *name;
	const char *label;
	enum meaning above, below;
	double factor;
	const char *unit;
	bool beside_below; /* it explains the count below the line, not the one above */
	enum idle_time idle;
	double high; /* from where it is worth a look; 0 if that depends on the program */
	const char *advice;
};

#define RATE(name, what, misses, accesses, ...)                                                    \
	{                                                                                          \
		name "-miss-rate", "of " what, misses, accesses, 100, "%", false, IDLE_EITHER,     \
			__VA_ARGS__                                                                \
	}
#define MPKI(name, what, misses, ...)                                                              \
	{                                                                                          \
		name "-mpki", what " per 1k instructions", misses, MEANS_INSTRUCTIONS, 1000, NULL, \
			false, IDLE_EITHER, __VA_ARGS__                                            \
	}
#define SLOTS(name, what, meaning)                                                                 \
	{                                                                                          \
		name "-slots", "of slots " what, meaning, MEANS_SLOTS, 100, "%"                    \
	}

static const struct formula formulas[] = {
	{ "cpus-used", "CPUs used", MEANS_CPU_TIME, MEANS_DURATION, 1, .idle = IDLE_LEFT_OUT },
	{ "cpus-watched", "CPUs watched, busy or idle", MEANS_CPU_TIME, MEANS_DURATION, 1,
	  .idle = IDLE_INCLUDED },
	{ "frequency", "while running", MEANS_CYCLES, MEANS_CPU_TIME, 1e-9, "GHz",
	  .idle = IDLE_LEFT_OUT },
	{ "mean-frequency", "on average, with idle time as 0", MEANS_CYCLES, MEANS_CPU_TIME, 1e-9,
	  "GHz", .idle = IDLE_INCLUDED },
	{ "cpi", "cycles per instruction", MEANS_CYCLES, MEANS_INSTRUCTIONS, 1, NULL, true,
	  IDLE_EITHER, GOOD_CPI, "worth tuning" },
	{ "ipc", "instructions per cycle", MEANS_INSTRUCTIONS, MEANS_CYCLES, 1 },
	{ "turbo-ratio", "times the nominal frequency", MEANS_CYCLES, MEANS_REF_CYCLES, 1, NULL,
	  true },
	{ "frontend-stall-share", "of cycles starved of instructions", MEANS_FRONTEND_STALLS,
	  MEANS_CYCLES, 100, "%", false, IDLE_EITHER, 30, "high: too much code" },
	{ "backend-stall-share", "of cycles waiting for data or units", MEANS_BACKEND_STALLS,
	  MEANS_CYCLES, 100, "%", false, IDLE_EITHER, 50, "high: often memory" },
	RATE("branch", "branches mispredicted", MEANS_BRANCH_MISSES, MEANS_BRANCHES, 5,
	     "high: data-dependent"),
	MPKI("branch", "branch misses", MEANS_BRANCH_MISSES, 0),
	RATE("cache", "cache references missed", MEANS_CACHE_MISSES, MEANS_CACHE_ACCESSES, 0),
	MPKI("cache", "cache misses", MEANS_CACHE_MISSES, 0),
	RATE("l1d", "L1 data loads missed", MEANS_L1D_MISSES, MEANS_L1D_ACCESSES, 10,
	     "high: poor locality"),
	MPKI("l1d", "L1 data misses", MEANS_L1D_MISSES, 0),
	RATE("l1i", "L1 code fetches missed", MEANS_L1I_MISSES, MEANS_L1I_ACCESSES, 0),
	MPKI("l1i", "L1 code misses", MEANS_L1I_MISSES, 0),
	RATE("l2", "L2 accesses missed", MEANS_L2_MISSES, MEANS_L2_ACCESSES, 0),
	MPKI("l2", "L2 misses", MEANS_L2_MISSES, 0),
	RATE("llc", "LLC loads missed", MEANS_LLC_MISSES, MEANS_LLC_ACCESSES, 0),
	MPKI("llc", "LLC misses", MEANS_LLC_MISSES, 5, "high: waits for DRAM"),
	RATE("dtlb", "data TLB loads missed", MEANS_DTLB_MISSES, MEANS_DTLB_ACCESSES, 0),
	MPKI("dtlb", "dTLB misses", MEANS_DTLB_MISSES, 2, "high: try huge pages"),
	RATE("itlb", "code TLB loads missed", MEANS_ITLB_MISSES, MEANS_ITLB_ACCESSES, 0),
	MPKI("itlb", "iTLB misses", MEANS_ITLB_MISSES, 0),
	SLOTS("retiring", "doing useful work", MEANS_RETIRING),
	SLOTS("bad-speculation", "lost to wrong guesses", MEANS_BAD_SPECULATION),
	SLOTS("frontend-bound", "starved of instructions", MEANS_FRONTEND_BOUND),
	SLOTS("backend-bound", "waiting for data or units", MEANS_BACKEND_BOUND),
};

int sensed_tally_read(struct sensed_tally *sensed, const struct tally *tally)
{
	sensed->tally = tally;
	vec_for_each(count, &tally->counts) {
		struct event_sense sense = meaning_of(count->event);

		if (count->pmu)
			text_copy(sense.pmu, sizeof(sense.pmu), count->pmu);
		if (count->user_only)
			text_copy(sense.levels, sizeof(sense.levels), "u");
		/* The clocks count all of a task's time, whatever is excluded. */
		if (sense.meaning == MEANS_CPU_TIME)
			sense.levels[0] = '\0';
		if (!value_present(count->value))
			sense.meaning = MEANS_NOTHING;
		if (vec_push(&sensed->senses, sense) < 0)
			return -ENOMEM;
	}
	return 0;
}

void sensed_tally_free(struct sensed_tally *sensed)
{
	vec_free(&sensed->senses);
}

/* Times are in seconds. The clocks are in milliseconds unless they say otherwise. */
static struct value plain_value(const struct sensed_tally *sensed, size_t index)
{
	struct value value = sensed->tally->counts.at[index].value;
	enum meaning meaning = sensed->senses.at[index].meaning;

	if (meaning == MEANS_DURATION ||
	    (meaning == MEANS_CPU_TIME && value.unit && text_equal(value.unit, "ns")))
		value.number /= 1e9;
	else if (meaning == MEANS_CPU_TIME)
		value.number /= 1e3;
	return value;
}

/* The first count that means @meaning, and may be set against one of the sense @like. */
static size_t find_count(const struct sensed_tally *sensed, enum meaning meaning,
			 const struct event_sense *like)
{
	size_t i = 0;

	for (; i < sensed->senses.len; i++) {
		const struct event_sense *sense = &sensed->senses.at[i];

		if (sense->meaning == meaning && text_equal(sense->levels, like->levels) &&
		    text_equal(sense->pmu, like->pmu))
			break;
	}
	return i;
}

static struct value find_value(const struct sensed_tally *sensed, enum meaning meaning,
			       const struct event_sense *like)
{
	if (meaning == MEANS_DURATION && !isnan(sensed->tally->seconds))
		return (struct value){ .number = sensed->tally->seconds,
				       .quality = sensed->tally->seconds_estimated ?
							  QUALITY_ESTIMATED :
							  QUALITY_MEASURED };

	size_t index = find_count(sensed, meaning, like);

	return index < sensed->senses.len ? plain_value(sensed, index) :
					    (struct value){ .quality = QUALITY_NOT_COUNTED };
}

struct value metrics_cpu_seconds(const struct sensed_tally *sensed)
{
	return find_value(sensed, MEANS_CPU_TIME, &(struct event_sense){ 0 });
}

/* The formula's value, if the count at @index is the first of the kind that it explains. */
static struct value evaluate(const struct sensed_tally *sensed, const struct formula *formula,
			     size_t index)
{
	const struct event_sense *sense = &sensed->senses.at[index];
	struct event_sense like = *sense;
	bool is_rate = formula->unit && text_equal(formula->unit, "%");

	if (formula->idle == (sensed->tally->whole_cpus ? IDLE_LEFT_OUT : IDLE_INCLUDED) ||
	    sense->meaning != (formula->beside_below ? formula->below : formula->above) ||
	    find_count(sensed, sense->meaning, sense) != index || (sense->portable && is_rate))
		return (struct value){ .quality = QUALITY_NOT_COUNTED };
	/* One CPU is of one type, so all of its time goes with its cycles. */
	if (formula->below == MEANS_CPU_TIME && sensed->tally->scope.split == SPLIT_CPU)
		like.pmu[0] = '\0';
	return value_ratio(find_value(sensed, formula->above, sense),
			   find_value(sensed, formula->below, &like), formula->factor,
			   formula->unit);
}

struct value metrics_find(const struct sensed_tally *sensed, const char *name)
{
	struct value value = { .quality = QUALITY_NOT_COUNTED };

	for (size_t i = 0; i < ARRAY_SIZE(formulas); i++)
		for (size_t index = 0; !value_present(value) && index < sensed->senses.len; index++)
			if (text_equal(formulas[i].name, name))
				value = evaluate(sensed, &formulas[i], index);
	return value;
}

static void add_metric(const struct sensed_tally *sensed, const struct formula *formula,
		       size_t index, struct value value, struct result *result)
{
	const struct event_sense *sense = &sensed->senses.at[index];
	struct row *row = result_add_metric(result, formula->name, value);

	tally_label_row(sensed->tally, row);
	row_set_text(row, "event", sensed->tally->counts.at[index].event);
	if (*sense->levels)
		row_set_text(row, "levels", sense->levels);
	if (*sense->pmu)
		row_set_text(row, "pmu", sense->pmu);
	row_set_text(row, "label", formula->label);
	if (formula->high > 0) {
		row_set_flag(row, "high", value.number >= formula->high);
		row_set_text(row, "reading",
			     value.number >= formula->high ? formula->advice : "good");
	}
}

void metrics_report(const struct sensed_tally *sensed, struct result *result)
{
	for (size_t index = 0; index < sensed->senses.len; index++) {
		for (size_t i = 0; i < ARRAY_SIZE(formulas); i++) {
			struct value value = evaluate(sensed, &formulas[i], index);

			if (value_present(value))
				add_metric(sensed, &formulas[i], index, value, result);
		}
	}
}
