#include "analysis/live/report.h"

#include <math.h>

#define ROWS_PER_REPORT 1000
#define DIGITS 1e5 /* a float has seven, and the noise more than two */

static bool is_shown(const struct part *part, enum level level)
{
	if (level == LEVEL_CGROUP)
		return part->level == LEVEL_CGROUP || part->level == LEVEL_MACHINE;
	return part->level <= level;
}

static double rounded(double number)
{
	if (!(number > 0))
		return number;

	double scale = DIGITS / pow(10, ceil(log10(number)));

	return round(number * scale) / scale;
}

static const struct tacho_error *find_gap(const struct board *board, const struct panel *panel)
{
	static const struct tacho_error not_yet = { .message = "the first interval has not ended" };
	static const struct tacho_error idle = { .message = "too little ran in the last interval" };
	const enum quantity needed[] = { panel->quantity, panel->per };

	if (!board->ticks)
		return &not_yet;
	for (size_t i = 0; i < ARRAY_SIZE(needed); i++)
		if (needed[i] != WALL_SECONDS && board->gaps[needed[i]].code &&
		    !board_machine(board)->summed.of[needed[i]].present)
			return &board->gaps[needed[i]];
	return &idle;
}

static double running_percent(struct amount amount)
{
	return amount.enabled_seconds > 0 ? 100 * amount.running_seconds / amount.enabled_seconds :
					    NAN;
}

static void add_panel(const struct board *board, size_t index, struct result *result)
{
	const struct panel *panel = &panels[index];
	const struct point *point = &board_machine(board)->point;

	struct row *row = table_add_row(result_table(result, "panels"));
	struct value value = point->values[index];

	if (!board->ticks)
		value.quality = QUALITY_NOT_COUNTED;
	value.unit = panel->unit;
	row_set_text(row, "key", panel->key);
	row_set_text(row, "section", panel->section);
	row_set_text(row, "title", panel->title);
	row_set_text(row, "about", panel->about);
	row_set_value(row, value);
	row_set_real(
		row, "running_percent",
		fmin(running_percent(point->above[index]), running_percent(point->below[index])));
	if (value_present(value))
		return;
	row_set_text(row, "cause", find_gap(board, panel)->message);
	row_set_text(row, "remedy", find_gap(board, panel)->remedy);
}

static void add_part(const struct part *part, struct result *result)
{
	struct row *row = table_add_row(result_table(result, "parts"));

	row_set_text(row, "level", level_name(part->level));
	if (part->parent)
		row_set_integer(row, "socket", part->socket);
	if (part->level == LEVEL_CORE || part->level == LEVEL_CGROUP)
		row_set_text(row, level_name(part->level), part->name);
}

static void add_tick(const struct board *board, enum level level, uint64_t tick,
		     struct table *history)
{
	size_t shown = 0;

	vec_for_each(part, &board->parts) {
		if (!is_shown(*part, level))
			continue;

		const float *values = history_at(&(*part)->history, tick);
		struct row *row = values ? table_add_row(history) : NULL;

		row_set_count(row, "part", shown++);
		row_set_real(row, "time", round(board->times[tick % board->length] * 1e3) / 1e3);
		for (size_t i = 0; values && i < PANELS; i++)
			if (!isnan(values[i]))
				row_set_real(row, panels[i].key, rounded(values[i]));
	}
}

static void note_left_out(const struct board *board, struct result *result)
{
	result_note(result,
		    result_printf(result, "%zu cgroups are not counted.", board->cgroups_left_out),
		    "There are more than --max-cgroups, or than the limit on open files allows.",
		    "Choose among them with --per-cgroup=PATTERN, or raise the limit.");
}

void board_report(const struct board *board, enum level level, uint64_t from, struct result *result)
{
	uint64_t kept = min_of(board->ticks, (uint64_t)board->length);
	uint64_t tick = min_of(max_of(from, board->ticks - kept), board->ticks);

	row_copy(result_top(result), result_top(board->facts));
	if (board->cgroups_left_out)
		note_left_out(board, result);
	for (size_t i = 0; i < PANELS; i++)
		add_panel(board, i, result);
	vec_for_each(part, &board->parts)
		if (is_shown(*part, level))
			add_part(*part, result);

	struct table *history = result_table(result, "history");
	struct row *serve = row_child(result_top(result), "serve");

	for (; tick < board->ticks && table_length(history) < ROWS_PER_REPORT; tick++)
		add_tick(board, level, tick, history);
	row_set_count(serve, "ticks", board->ticks);
	row_set_count(serve, "next", tick);
}
