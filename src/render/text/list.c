#include "base/text.h"
#include "render/text/views.h"
#include "result/compare.h"

#define DESCRIPTION_COLUMN 30

static bool is_unsupported(const struct row *row)
{
	const struct field *supported = row_field(row, "supported");

	return supported && supported->type == FIELD_FLAG && !supported->flag;
}

static void print_event(struct screen *screen, const struct row *row)
{
	const char *about = row_text(row, "description") ?: row_text(row, "terms");
	const char *name = row_text(row, "event") ?: row_text(row, "name");

	screen_space(screen, 2);
	screen_cell(screen, STYLE_STRONG, FIT_LEFT,
		    min_of(screen_text_width(name), screen->width - screen->column), name);
	if (about && screen->column >= DESCRIPTION_COLUMN)
		screen_end_line(screen);
	screen_move_to(screen, DESCRIPTION_COLUMN);
	screen_wrap(screen, row_text(row, "description") ? STYLE_PLAIN : STYLE_FAINT,
		    DESCRIPTION_COLUMN, about);
}

/* Those that the machine lacks take a few lines together. */
static void print_unsupported(struct screen *screen, const struct table *names, size_t first,
			      size_t end)
{
	bool any = false;

	for (size_t i = first; i < end; i++) {
		const char *name = row_text(table_row(names, i), "event");

		if (!is_unsupported(table_row(names, i)))
			continue;
		if (!any)
			screen_text(screen, STYLE_FAINT, "  Not supported here:");
		any = true;
		if (screen->column + 1 + screen_text_width(name) > screen->width) {
			screen_end_line(screen);
			screen_space(screen, 3);
		}
		screen_space(screen, 1);
		screen_text(screen, STYLE_FAINT, name);
	}
	if (any)
		screen_end_line(screen);
}

static void print_metrics(struct screen *screen, const struct table *metrics)
{
	if (table_length(metrics))
		screen_heading(screen, "metrics, for stat -M");
	for (size_t i = 0; i < table_length(metrics); i++) {
		const struct row *row = table_row(metrics, i);
		const char *groups = row_text(row, "groups") ?: "", *pmu = row_text(row, "pmu");
		char tags[256];

		print_event(screen, row);
		if (!*groups && !pmu)
			continue;
		snprintf(tags, sizeof(tags), "[%s%s%s]", pmu ?: "", pmu && *groups ? ": " : "",
			 groups);
		for (char *at = tags; (at = strchr(at, ';'));)
			*at = ' ';
		screen_move_to(screen, DESCRIPTION_COLUMN);
		screen_wrap(screen, STYLE_FAINT, DESCRIPTION_COLUMN, tags);
	}
}

void view_list(struct screen *screen, const struct result *result,
	       const struct render_options *options)
{
	const struct table *names = result_find_table(result, "event_names");
	const struct table *metrics = result_find_table(result, "metric_names");

	if (!table_length(names) && !table_length(metrics))
		screen_wrap(screen, STYLE_PLAIN, 0, "No event matches.");
	for (size_t first = 0, end = 0; first < table_length(names); first = end) {
		const struct row *leader = table_row(names, first);

		screen_heading(screen, row_text(leader, "topic") ?: "other");
		for (; end < table_length(names) &&
		       rows_share_text(table_row(names, end), leader, "topic");
		     end++)
			if (!is_unsupported(table_row(names, end)))
				print_event(screen, table_row(names, end));
		print_unsupported(screen, names, first, end);
	}
	print_metrics(screen, metrics);
	section_notes(screen, result);
}
