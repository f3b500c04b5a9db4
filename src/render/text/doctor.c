#include <math.h>

#include "base/cleanup.h"
#include "base/figure.h"
#include "host/pmu.h"
#include "render/text/views.h"
#include "result/compare.h"

#define STATUS_WIDTH 9
#define TITLE_WIDTH 19
#define DETAIL_INDENT (2 + STATUS_WIDTH)

static void draw_status(struct screen *screen, const struct row *row)
{
	enum style style = STYLE_WARNING;

	if (row_text_is(row, "status", "ok") || row_text_is(row, "status", "passed"))
		style = STYLE_GOOD;
	else if (row_text_is(row, "status", "missing") || row_text_is(row, "status", "failed"))
		style = STYLE_BAD;
	screen_space(screen, 2);
	screen_cell(screen, style, FIT_LEFT, STATUS_WIDTH, row_text(row, "status"));
}

static void draw_fact(struct screen *screen, const char *label, const char *text)
{
	screen_space(screen, 2);
	screen_cell(screen, STYLE_FAINT, FIT_LEFT, STATUS_WIDTH + 3, label);
	screen_wrap(screen, STYLE_PLAIN, screen->column, text ?: "unknown");
}

/* A server has dozens of numbered PMUs of each kind, which share one entry. */
static void draw_pmus(struct screen *screen, const struct table *pmus)
{
	auto_free char *list = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&list, &size);

	for (size_t first = 0, end; out && first < table_length(pmus); first = end) {
		const char *name = row_text(table_row(pmus, first), "name") ?: "";
		size_t length = pmu_family_length(name);

		for (end = first + 1; end < table_length(pmus); end++) {
			const char *next = row_text(table_row(pmus, end), "name") ?: "";

			if (pmu_family_length(next) != length || strncmp(name, next, length) != 0)
				break;
		}
		fputs(first ? ", " : "", out);
		if (end - first > 1)
			fprintf(out, "%.*s (%zu)", (int)length, name, end - first);
		else
			fputs(name, out);
	}
	if (out)
		fclose(out);
	draw_fact(screen, "PMUs", size ? list : "none");
}

static void draw_machine(struct screen *screen, const struct result *result)
{
	const struct row *machine = row_find_child(result_top(result), "machine");

	screen_heading(screen, "Machine");
	draw_fact(screen, "CPU", row_text(machine, "cpu_name"));
	draw_fact(screen, "CPU id", row_text(machine, "cpu_id"));
	draw_fact(screen, "CPUs", figure_count(row_number(machine, "cpus")).text);
	draw_fact(screen, "Hypervisor", row_text(machine, "hypervisor") ?: "none found");
	draw_fact(screen, "Kernel", row_text(machine, "kernel"));
	draw_pmus(screen, result_find_table(result, "pmus"));
}

static void draw_checks(struct screen *screen, const struct table *checks)
{
	screen_heading(screen, "What it can measure");
	for (size_t i = 0; i < table_length(checks); i++) {
		const struct row *check = table_row(checks, i);

		draw_status(screen, check);
		screen_cell(screen, STYLE_STRONG, FIT_LEFT, TITLE_WIDTH, row_text(check, "title"));
		screen_wrap(screen, STYLE_PLAIN, screen->column, row_text(check, "found"));
		screen_space(screen, DETAIL_INDENT);
		screen_text(screen, STYLE_FAINT, "For: ");
		screen_wrap(screen, STYLE_FAINT, screen->column, row_text(check, "enables"));
		section_labelled(screen, DETAIL_INDENT, "Why:", row_text(check, "cause"));
		section_labelled(screen, DETAIL_INDENT, "Fix:", row_text(check, "remedy"));
	}
}

static void draw_self_tests(struct screen *screen, const struct table *tests)
{
	if (table_length(tests))
		screen_heading(screen, "Self-test");
	for (size_t i = 0; i < table_length(tests); i++) {
		const struct row *test = table_row(tests, i);
		double measured = row_number(test, "measured");

		draw_status(screen, test);
		screen_cell(screen, STYLE_STRONG, FIT_LEFT, 27, row_text(test, "title"));
		if (isnan(measured)) {
			screen_wrap(screen, STYLE_FAINT, screen->column, row_text(test, "cause"));
			continue;
		}
		screen_printf(screen, STYLE_PLAIN, "%s, expected %s", figure_count(measured).text,
			      figure_count(row_number(test, "expected")).text);
		screen_end_line(screen);
	}
}

void view_doctor(struct screen *screen, const struct result *result,
		 const struct render_options *options)
{
	draw_machine(screen, result);
	draw_checks(screen, result_find_table(result, "checks"));
	draw_self_tests(screen, result_find_table(result, "self_tests"));
}
