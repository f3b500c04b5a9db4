/* Counters in the layouts of perf stat -x and -j, for the scripts that read those. */
#include <json-c/json.h>
#include <math.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/intern.h"
#include "base/text.h"
#include "render/count_rows.h"
#include "render/render.h"
#include "result/compare.h"

/* One line of either layout. */
struct line {
	const struct row *row;
	const char *absence; /* NULL if there is a value */
	double value;
	const char *unit;
	char event[256];
	double metric; /* NAN if there is none */
	const char *metric_unit;
	double running_ns;
	bool summary;  /* it is the total that follows intervals */
	bool repeated; /* then it has the field of the spread, with or without a value */
};

/* Scripts know a metric by these words. */
static const struct {
	const char *name, *unit;
} metric_units[] = {
	{ "cpus-used", "CPUs utilized" },
	{ "cpus-watched", "CPUs utilized" },
	{ "frequency", "GHz" },
	{ "mean-frequency", "GHz" },
	{ "ipc", "insn per cycle" },
	{ "frontend-stall-share", "frontend cycles idle" },
	{ "backend-stall-share", "backend cycles idle" },
	{ "branch-miss-rate", "of all branches" },
	{ "cache-miss-rate", "of all cache refs" },
	{ "l1d-miss-rate", "of all L1-dcache accesses" },
	{ "l1i-miss-rate", "of all L1-icache accesses" },
	{ "llc-miss-rate", "of all LL-cache accesses" },
	{ "dtlb-miss-rate", "of all dTLB cache accesses" },
	{ "itlb-miss-rate", "of all iTLB cache accesses" },
};

static void find_metric(const struct count_block *block, struct line *line)
{
	static const char *const rates[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	size_t step = 0;

	for (size_t i = 0; i < ARRAY_SIZE(metric_units); i++) {
		line->metric = row_number(
			count_block_metric(block, line->row, metric_units[i].name), "value");
		line->metric_unit = metric_units[i].unit;
		if (!isnan(line->metric))
			return;
	}
	line->metric = row_number(line->row, "per_cpu_second");
	for (; line->metric >= 1000 && step + 1 < ARRAY_SIZE(rates); step++)
		line->metric /= 1000;
	line->metric_unit = isnan(line->metric) ? "" : rates[step];
}

static double number_or(const struct row *row, const char *key, double otherwise)
{
	return isnan(row_number(row, key)) ? otherwise : row_number(row, key);
}

static struct line line_of(const struct count_block *block, const struct row *row, bool repeated)
{
	const char *event = row_text(row, "event") ?: "", *pmu = row_text(row, "pmu");
	struct value value = row_value(row);
	struct line line = { row, NULL, value.number, value.unit ?: "" };
	bool has_letters = strpbrk(event, ":/");

	if (!value_present(value))
		line.absence =
			value.quality == QUALITY_UNSUPPORTED ? "<not supported>" : "<not counted>";
	snprintf(line.event, sizeof(line.event), "%s%s%s%s%s", event,
		 !row_flag(row, "user_only") ? "" :
		 has_letters		     ? "u" :
					       ":u",
		 pmu ? " [" : "", pmu ?: "", pmu ? "]" : "");
	/* perf gives the events that are times as their own run time. */
	line.running_ns = number_or(row, "running_ns",
				    !line.absence && text_equal(line.unit, "ns") ? line.value : 0);
	line.repeated = repeated || row_field(row, "spread_percent");
	find_metric(block, &line);
	return line;
}

/* The layout has no quoting, so a name must not be able to end its field or its line. */
static void write_name(FILE *out, const char *name, const char *separator)
{
	while (*name) {
		const char *start = name;
		bool plain = text_is_printable(text_next_character(&name));

		if (plain && !(separator && text_after(start, separator)))
			fwrite(start, 1, (size_t)(name - start), out);
		else
			fputc('_', out);
	}
}

static void write_separated(FILE *out, const struct line *line, const char *separator)
{
	const struct row *row = line->row;
	struct place_name place = count_row_place(row);

	if (row_field(row, "time"))
		fprintf(out, "%16.9f%s", row_number(row, "time"), separator);
	else if (line->summary)
		fprintf(out, "%16s%s", "summary", separator);
	if (*place.text) {
		/* A spreadsheet would run a thread's name as a formula. */
		fputs(strchr("=+-@", *place.text) ? "'" : "", out);
		write_name(out, place.text, separator);
		fputs(separator, out);
	}
	if (row_field(row, "cpus"))
		fprintf(out, "%.0f%s", row_number(row, "cpus"), separator);
	if (line->absence)
		fprintf(out, "%s%s", line->absence, separator);
	else
		fprintf(out, "%.*f%s", *line->unit && !text_equal(line->unit, "ns") ? 2 : 0,
			line->value, separator);
	write_name(out, line->unit, separator);
	fputs(separator, out);
	write_name(out, line->event, NULL);
	if (row_text(row, "cgroup")) {
		fputs(separator, out);
		write_name(out, row_text(row, "cgroup"), separator);
	}
	if (line->repeated)
		fprintf(out, "%s%.2f%%", separator, number_or(row, "spread_percent", 0));
	fprintf(out, "%s%.0f%s%.2f%s", separator, line->running_ns, separator,
		number_or(row, "running_percent", 100), separator);
	if (!isnan(line->metric))
		fprintf(out, "%.3f", line->metric);
	fprintf(out, "%s%s\n", separator, line->metric_unit);
}

static void write_json_text(FILE *out, const char *key, const char *text)
{
	char *safe = NULL;
	size_t size;
	FILE *memory = open_memstream(&safe, &size);

	if (memory) {
		write_name(memory, text, NULL);
		fclose(memory);
	}

	struct json_object *string = json_object_new_string(safe ?: "");

	fprintf(out, "\"%s\" : %s", key,
		json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(string);
	free(safe);
}

static void write_json_place(FILE *out, const struct row *row)
{
	static const struct {
		const char *ours, *perfs;
	} keys[] = { { "comm", "thread" }, { "tid", "thread" },	   { "core", "core" },
		     { "die", "die" },	   { "socket", "socket" }, { "node", "node" } };

	if (row_field(row, "cpu"))
		fprintf(out, "\"cpu\" : \"%.0f\", ", row_number(row, "cpu"));
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (!row_field(row, keys[i].ours))
			continue;
		write_json_text(out, keys[i].perfs, count_row_place(row).text);
		fputs(", ", out);
		break;
	}
	if (row_field(row, "cpus"))
		fprintf(out, "\"aggregate-number\" : %.0f, ", row_number(row, "cpus"));
}

static void write_json(FILE *out, const struct line *line, const char *separator)
{
	const struct row *row = line->row;

	fputc('{', out);
	if (row_field(row, "time"))
		fprintf(out, "\"interval\" : %.9f, ", number_or(row, "time", 0));
	write_json_place(out, row);
	if (line->absence)
		fprintf(out, "\"counter-value\" : \"%s\", ", line->absence);
	else
		fprintf(out, "\"counter-value\" : \"%f\", ", line->value);
	write_json_text(out, "unit", line->unit);
	fputs(", ", out);
	write_json_text(out, "event", line->event);
	if (row_text(row, "cgroup")) {
		fputs(", ", out);
		write_json_text(out, "cgroup", row_text(row, "cgroup"));
	}
	if (line->repeated)
		fprintf(out, ", \"variance\" : %.2f", number_or(row, "spread_percent", 0));
	fprintf(out,
		", \"event-runtime\" : %.0f, \"pcnt-running\" : %.2f, \"metric-value\" : %f, "
		"\"metric-unit\" : \"%s\"}\n",
		line->running_ns, number_or(row, "running_percent", 100),
		isnan(line->metric) ? 0 : line->metric, line->metric_unit);
}

struct placed_row {
	size_t section, event, index; /* the order */
	struct count_block block;
};

struct placed_rows VEC_OF(struct placed_row);

static int by_place(const void *a, const void *b)
{
	const struct placed_row *left = a, *right = b;

	return compare_numbers(left->section, right->section)	  ?:
		       compare_numbers(left->event, right->event) ?:
		       compare_numbers(left->index, right->index);
}

static bool is_by_event(const struct row *row)
{
	return row_field(row, "cpu") || row_field(row, "tid");
}

static bool share_period(const struct row *a, const struct row *b)
{
	return number_or(a, "time", 0) == number_or(b, "time", 0) &&
	       number_or(a, "run", 0) == number_or(b, "run", 0) && rows_share_text(a, b, "cgroup");
}

/* perf lists all CPUs or threads for one event, but all events for one core or socket. */
static int place_rows(const struct result *result, struct placed_rows *rows)
{
	auto_call(intern_free) struct intern events = { 0 };
	struct count_block block = { 0 };
	size_t section = 0;

	for (const struct row *last = NULL; count_block_next(result, &block); last = block.label) {
		section += !last || !is_by_event(last) || !share_period(last, block.label);
		for (size_t i = block.counters.first; i < block.counters.end; i++) {
			const struct row *row = table_row(block.counters.table, i);
			const char *name = row_text(row, "event") ?: "";
			int64_t event =
				is_by_event(row) ? intern_bytes(&events, name, strlen(name)) : 0;

			if (event < 0 || vec_push(rows, (struct placed_row){ section, (size_t)event,
									     i, block }) < 0)
				return -ENOMEM;
		}
	}
	vec_sort(rows, by_place);
	return 0;
}

/* The layouts have no place for regions. */
static int write_lines(const struct result *result, const struct render_options *options, FILE *out,
		       void (*write_line)(FILE *, const struct line *, const char *),
		       struct tacho_error *err)
{
	bool repeated = row_number(row_find_child(result_top(result), "run"), "repeats") > 1;
	auto_vec struct placed_rows rows = { 0 };

	if (place_rows(result, &rows) < 0)
		return error_no_memory(err);
	vec_for_each(placed, &rows) {
		const struct row *row = table_row(placed->block.counters.table, placed->index);
		struct line line = line_of(&placed->block, row, repeated);

		line.summary = options->continued;
		write_line(out, &line, options->separator);
	}
	return 0;
}

static int render_separated(const struct result *result, const struct render_options *options,
			    FILE *out, struct tacho_error *err)
{
	return write_lines(result, options, out, write_separated, err);
}

static int render_json_lines(const struct result *result, const struct render_options *options,
			     FILE *out, struct tacho_error *err)
{
	return write_lines(result, options, out, write_json, err);
}

const struct format format_perf_separated = { "-x", render_separated };
const struct format format_perf_json = { "-j", render_json_lines };
