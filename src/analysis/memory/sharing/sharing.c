#include "analysis/memory/sharing/sharing.h"

#include "analysis/memory/sharing/advice.h"
#include "base/figure.h"

#define LEAST_FINDING_SAMPLES 10
#define LEAST_PARALLEL_PERCENT 10

/* So that diagnose is quick to end. */
#define BRIEF_LINES 20

static const char *const op_names[] = { NULL, "load", "store", "update", "atomic" };
static const char *const kind_names[] = { NULL, "false", "true" };

static void add_access(const struct party *party, struct table *accesses)
{
	const struct touch *touch = party->touch;
	struct row *row = table_add_row(accesses);

	row_set_count(row, "offset", party->offset);
	if (touch_size(touch))
		row_set_count(row, "size", touch_size(touch));
	else
		row_set_null(row, "size");
	row_set_text(row, "op", op_names[touch->op]);
	row_set_text(row, "field", party->field.name);
	row_set_integer(row, "pid", touch->thread->pid);
	row_set_integer(row, "tid", touch->thread->tid);
	row_set_text(row, "comm", touch->thread->name);
	row_set_address(row, "ip", touch->ip);
	row_set_place(row, &party->place);
	row_set_node(row, "node", touch->node);
	row_set_count(row, "samples", party->samples);
}

static struct row *add_line(const struct lines_seen *seen, const struct contended_line *line,
			    const struct parties *parties, struct table *table)
{
	const struct party *busiest = parties_busiest(parties);
	const struct sighting *sighting = &busiest->touch->sighting;
	struct row *row = table_add_row(table);

	row_set_address(row, "address", sighting->address - busiest->offset);
	row_set_text(row, "kind", kind_names[line->kind]);
	row_set_count(row, "samples", line->samples);
	row_set_real(row, "percent", line->percent);
	row_set_text(row, "object", busiest->object.name);
	row_set_text(row, "region", sighting->area->name);
	row_set_text(row, "pattern", line->scattered ? "scattered" : NULL);
	vec_for_each(party, parties)
		add_access(party, row_table(row, "accesses"));
	return row;
}

/* The lines that one finding is about. */
struct tally {
	size_t lines;
	uint64_t samples;
	double cost;
	bool reported;
};

static uint64_t group_of(const struct contended_line *line)
{
	return hash_combine((uintptr_t)(line->scattered ? line->function : line->line), line->kind);
}

static int tally_lines(const struct contended_lines *lines, struct map *tallies,
		       struct arena *arena)
{
	vec_for_each(line, lines) {
		struct map_entry *entry = map_put(tallies, group_of(line));

		if (!entry || (!entry->pointer &&
			       !(entry->pointer = arena_alloc(arena, sizeof(struct tally)))))
			return -ENOMEM;

		struct tally *tally = entry->pointer;

		tally->lines++;
		tally->samples += line->samples;
		tally->cost += line->cost;
	}
	return 0;
}

static bool deserves_finding(const struct contended_line *line, const struct tally *tally)
{
	return line->kind && !tally->reported && tally->cost >= LEAST_FINDING_PERCENT &&
	       tally->samples >= LEAST_FINDING_SAMPLES;
}

static void add_finding(const struct lines_seen *seen, const struct contended_line *line,
			const struct parties *parties, const struct tally *tally, struct row *row)
{
	struct result *result = row->owner;
	const struct party *busiest = parties_busiest(parties);
	struct advice advice =
		tally->lines > 1 ? advise_on_scatter(seen, line, parties, tally->lines, result) :
				   advise_on_line(seen, line, parties, result);
	struct code_place place = busiest->place;

	/* Without a line of the user's own, the one to change is that which declares the data. */
	bool in_library = busiest->field.lock && !busiest->touch->sighting.site->call;

	if (busiest->field.file && (in_library || !place.file || source_is_library(place.file))) {
		place.file = busiest->field.file;
		place.line = busiest->field.line;
	}

	struct row *finding = result_add_finding(
		result,
		&(struct finding){ line->kind == SHARING_FALSE ? "false-sharing" : "true-sharing",
				   advice.summary, advice.fix, tally->cost, QUALITY_ESTIMATED,
				   place.symbol, place.file, place.line });

	row_set_text(finding, "address", row_text(row, "address"));
	row_set_text(row, "pattern", advice.pattern);
}

static void note_little_overlap(const struct access_source *source, struct result *result)
{
	double percent = percent_of((double)source->time.parallel, (double)source->time.all);

	if (access_source_is_precise(source) || access_source_threads(source) < 2 ||
	    percent >= LEAST_PARALLEL_PERCENT)
		return;
	result_note(result,
		    result_printf(result, "Threads ran at the same time in only %s of the samples.",
				  figure_percent(percent).text),
		    "They took turns, or had to share a CPU; and sharing shows only while they "
		    "overlap.",
		    "If they are meant to run in parallel, measure with two or more idle CPUs.");
}

int sharing_report(const struct lines_seen *seen, struct result *result)
{
	auto_vec struct contended_lines lines = { 0 };
	auto_vec struct parties parties = { 0 };
	auto_call(map_free) struct map tallies = { 0 };
	auto_call(arena_free) struct arena arena = { 0 };
	struct table *table = result_table(result, "sharing");
	struct row *memory = row_child(result_top(result), "memory");
	bool brief = seen->study->options.brief;

	if (contention_find_lines(seen, &lines) < 0 || tally_lines(&lines, &tallies, &arena) < 0)
		return -ENOMEM;
	row_set_count(memory, "line_size", seen->size);
	row_set_text(memory, "evidence", contention_by_transfers(seen) ? "transfers" : "overlap");
	row_set_count(memory, "contended_lines", lines.len);
	vec_for_each(line, &lines) {
		struct tally *tally = map_pointer(&tallies, group_of(line));
		bool matters = deserves_finding(line, tally);
		size_t rows = table_length(table);

		if (!matters && (brief ? !tally->reported || rows >= BRIEF_LINES :
					 rows >= (seen->study->options.lines ?: SIZE_MAX)))
			continue;
		if (parties_find(seen, line, &parties) < 0)
			return -ENOMEM;

		struct row *row = add_line(seen, line, &parties, table);

		if (matters && row)
			add_finding(seen, line, &parties, tally, row);
		tally->reported |= matters;
	}
	if (!brief && !lines.len)
		note_little_overlap(&seen->study->source, result);
	return 0;
}
