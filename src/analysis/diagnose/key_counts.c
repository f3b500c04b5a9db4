#include "analysis/diagnose/key_counts.h"

#include "analysis/counts/counts.h"
#include "analysis/diagnose/causes.h"

void key_counts_open(struct key_counts *counts, struct target *target)
{
	static const struct counting_options options = { .substitutes = true };

	if (event_list_parse(&counts->events, COUNTS_KEY_EVENTS, &counts->failure) == 0)
		counting_open(target, &counts->events, &options, &counts->counting,
			      &counts->failure);
}

int key_counts_read(struct key_counts *counts, struct tacho_error *err)
{
	if (!counts->counting)
		return 0;
	return counting_read(counts->counting, COUNTING_TOTAL, &counts->tallies, err);
}

/* A thread that was gone before the last look took its last few counts with it. */
static void substitute_from_threads(struct tally *tally, const struct time_split *split)
{
	struct value switches = { 0 }, migrations = { 0 };

	if (time_running(split->unseen.seconds) > 0)
		return;
	vec_for_each(thread, &split->threads) {
		switches.number += (double)thread->history->switches;
		migrations.number += (double)thread->history->migrations;
		if (thread->history->cut_short)
			switches.quality = migrations.quality = QUALITY_ESTIMATED;
	}
	tally_substitute(tally, "context-switches", switches, "procfs");
	if (!split->timeline->migrations_hidden)
		tally_substitute(tally, "cpu-migrations", migrations, "procfs");
}

void key_counts_report(struct key_counts *counts, const struct time_split *split,
		       struct result *result)
{
	struct tally *tally = counts->tallies.at;

	if (!tally) {
		result_note(result, "Nothing was counted.", counts->failure.message,
			    counts->failure.remedy);
		return;
	}
	substitute_from_threads(tally, split);
	counts_report(tally, result);
	counts_note_gaps(&counts->tallies, result);
	counting_describe(counts->counting, result);

	size_t first = table_length(result_find_table(result, "findings"));

	counts_find(tally, time_percent_unqueued(split, time_computing(split)), result);
	findings_rescale(result, first, 100 - time_percent(split, split->seconds[USE_CPU_WAIT]));
}

void key_counts_close(struct key_counts *counts)
{
	if (counts->counting)
		counting_free(counts->counting);
	tallies_free(&counts->tallies);
	event_list_free(&counts->events);
}
