/* A file of perf stat, line by line. */
#include "capture/perf_stat.h"

#include "base/error.h"
#include "base/figure.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/perf_stat/runs.h"
#include "event/generic.h"

#define FILE_LIMIT ((size_t)64 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define HEADING "Performance counter stats for "

struct reader {
	struct open_run run;
	char separator[SEPARATOR_SIZE];
	bool in_report; /* between the plain layout's heading and its elapsed time */
	bool lenient;	/* it takes lines that could also be a program's output */
	bool sure;	/* it has seen an event that could be nothing else */
	size_t line_number;
};

int perf_stat_load(const char *path, char **text, struct tacho_error *err)
{
	auto_close int fd = file_open_input(path);
	auto_free char *all = NULL;
	ssize_t length = fd < 0 ? fd : file_read_all(fd, FILE_LIMIT, &all);

	if (length == -EFBIG)
		return error_set(err, EFBIG, "%s is larger than a file of counts may be (%s)", path,
				 figure_bytes(FILE_LIMIT).text);
	if (length < 0 || !all)
		return file_input_failed(path, (int)length, err);
	if (strlen(all) == (size_t)length) {
		*text = take_pointer(all);
		return 0;
	}
	if (text_after(all, "PERFILE2")) {
		error_describe(err, EBADMSG, "%s is a recording, not counts", path);
		error_remedy(err, "'tacho report -i' reads it");
	} else {
		error_describe(err, EBADMSG, "%s is not UTF-8 text: it has a zero byte", path);
		error_remedy(err, "if it is UTF-16, convert it with iconv -f UTF-16 -t UTF-8");
	}
	return -EBADMSG;
}

bool perf_stat_is_result(const char *text)
{
	return text[strspn(text, BYTE_ORDER_MARK " \t\r\n")] == '{' && strstr(text, "\"schema\"") &&
	       !strstr(text, "\"counter-value\"");
}

/* "'./program' (5 runs):" */
static void read_heading(struct open_run *run, char *text)
{
	char *runs = strrchr(text, '('), *end = strrchr(text, ':') ?: strchr(text, '\0');
	double repeats;
	const char *after = runs ? take_decimal(runs + 1, &repeats) : NULL;

	if (after && text_after(after, " runs)") && runs > text) {
		run->facts.repeats = (uint64_t)fmin(repeats, 1e15);
		end = runs - 1;
	}
	if (*text == '\'' && end > text + 1 && end[-1] == '\'') {
		text++;
		end--;
	}
	*end = '\0';
	run->facts.target = tallies_string(&run->stat->tallies, text);
}

/* "1.5 seconds user", or "1.5 +- 0.1 seconds time elapsed ( +- 6.67% )". */
static bool read_seconds(struct reader *reader, const char *text)
{
	struct perf_stat_run *facts = &reader->run.facts;
	double seconds;
	const char *rest = take_decimal(text, &seconds);
	const char *what = rest ? strstr(rest, "seconds ") : NULL;

	if (!what || !facts->target)
		return false;
	if (text_equal(what, "seconds user") && isnan(facts->user_seconds)) {
		facts->user_seconds = seconds;
	} else if (text_equal(what, "seconds sys") && isnan(facts->system_seconds)) {
		facts->system_seconds = seconds;
	} else if (text_after(what, "seconds time elapsed") && reader->in_report) {
		const char *spread = strstr(what, "+-");

		facts->elapsed_seconds = seconds;
		reader->in_report = false;
		if (spread)
			take_decimal(spread + strspn(spread, "+- "), &facts->spread_percent);
	} else {
		return false;
	}
	return true;
}

static bool read_count(struct reader *reader, const char *text, struct line *line)
{
	if (*text == '{' && line_read_json(text, line))
		return true;
	if (reader->in_report)
		return line_read_plain(text, line);
	if (line_read_separated(text, reader->separator, reader->lenient, line))
		return true;
	return line_read_plain(text, line) && (reader->lenient || !isnan(line->time)) &&
	       !text_equal(line->event, "seconds") && !text_equal(line->unit, "seconds");
}

static bool has_event_field(const char *text)
{
	struct generic_event generic;
	char field[sizeof(generic.name)];

	for (size_t length; *text; text += length + (text[length] != '\0')) {
		length = strcspn(text, ",;|\t");
		text_copy(field, min_of(sizeof(field), length + 1), text);
		if (generic_event_find(field, &generic))
			return true;
	}
	return false;
}

/* A line that only has a metric does not: perf leaves its value out. */
static bool starts_like_count(const struct reader *reader, const char *text)
{
	const char *separator = reader->in_report ? " " : reader->separator;
	struct line line = empty_line();

	if (*text == '{')
		return strstr(text, "\"counter-value\"");
	if (strstr(text, " per insn"))
		return false;
	if (has_event_field(text))
		return true;
	if (!*separator)
		return false;
	text = take_time(text, &line) ?: text;
	text = isnan(line.time) ? text : text_after(text, separator) ?: text;
	text = take_place(text, &line) ?: text;
	text = line.scope.split ? text_after(text, separator) ?: text : text;
	return !scope_sums_cpus(&line.scope) && take_value(text, &line) &&
	       strstr(text, separator) && (reader->in_report || *separator != ' ');
}

static int read_line(struct reader *reader, char *text)
{
	struct open_run *run = &reader->run;
	char *heading = strstr(text, HEADING);
	struct line line;
	int status = 0;

	if (heading || text_after(text, "# started on")) {
		status = run_end(run);
		run->headed = true;
		reader->in_report = heading;
		if (heading)
			read_heading(run, heading + strlen(HEADING));
	} else if (text_after(text, "# ") || read_seconds(reader, text)) {
		return 0;
	} else if (read_count(reader, text, &line)) {
		/* A plain report has ended, and this is another layout's. */
		if (run->facts.target && !reader->in_report)
			status = run_end(run);
		reader->sure = reader->sure || is_surely_event(line.event);
		status = status ?: run_add_line(run, &line);
	} else if (starts_like_count(reader, text) && run->stat->damaged_lines++ == 0) {
		run->stat->first_damaged_line = reader->line_number;
	}
	return status;
}

/* What follows a space that does not break, as locales group digits with and web pages pad with. */
static const char *after_fixed_space(const char *text)
{
	return text_after(text, "\u00a0")	  ?:
		       text_after(text, "\u202f") ?:
						    text_after(text, "\u2009");
}

/* Copies a line, with plain spaces and without a terminal's colours, and gives its end. */
static const char *take_line(const char *text, char line[LONGEST_LINE])
{
	size_t length = 0;

	text = text_after(text, BYTE_ORDER_MARK) ?: text;
	while (*text && *text != '\r' && *text != '\n') {
		const char *colour = text_after(text, "\033["),
			   *after_space = after_fixed_space(text);

		if (colour) {
			text = colour + strspn(colour, "0123456789;");
			text += *text == 'm';
			continue;
		}
		if (length < LONGEST_LINE - 1)
			line[length++] = *(after_space ? " " : text);
		text = after_space ?: text + 1;
	}
	while (length && strchr(" \t", line[length - 1]))
		length--;
	line[length] = '\0';
	return text;
}

static int read_lines(const char *text, bool lenient, struct perf_stat *stat)
{
	struct reader reader = { .run.stat = stat, .lenient = lenient };
	char line[LONGEST_LINE];
	int status = run_end(&reader.run);

	while (status == 0 && *text) {
		reader.line_number++;
		text = take_line(text, line);
		status = read_line(&reader, line + strspn(line, " \t"));
		text += text_after(text, "\r\n") ? 2 : *text != '\0';
	}
	status = status ?: run_end(&reader.run);
	vec_free(&reader.run.entries);
	if (lenient && !reader.sure)
		perf_stat_free(stat);
	return status;
}

int perf_stat_parse(const char *text, struct perf_stat *stat, struct tacho_error *err)
{
	int status = read_lines(text, false, stat);

	if (status == 0 && !stat->tallies.len) {
		perf_stat_free(stat);
		status = read_lines(text, true, stat);
	}
	if (status < 0)
		return error_no_memory(err);
	if (!stat->tallies.len) {
		error_describe(err, EBADMSG, "it has no counts of perf stat");
		error_remedy(err, "perf writes them to standard error: use perf stat -o FILE");
		return -EBADMSG;
	}
	if (stat->runs.len == 1)
		vec_for_each(tally, &stat->tallies)
			tally->run = 0;
	return 0;
}

void perf_stat_describe(const struct perf_stat *stat, struct result *result)
{
	for (size_t i = 0; i < stat->runs.len; i++) {
		const struct perf_stat_run *run = &stat->runs.at[i];
		struct row *row = table_add_row(result_table(result, "runs"));

		row_set_count(row, "run", i + 1);
		row_set_text(row, "target", run->target);
		row_set_real(row, "elapsed_seconds", run->elapsed_seconds);
		row_set_real(row, "user_seconds", run->user_seconds);
		row_set_real(row, "system_seconds", run->system_seconds);
		if (run->repeats) {
			row_set_count(row, "repeats", run->repeats);
			row_set_real(row, "spread_percent", run->spread_percent);
		}
	}
	if (stat->damaged_lines)
		result_note(result,
			    result_printf(result, "Lines that were skipped: %zu, from line %zu on.",
					  stat->damaged_lines, stat->first_damaged_line),
			    "They start like perf's counts, but are cut short, changed, or the "
			    "program's own.",
			    "Have perf write to a file of its own, with -o FILE.");
}

void perf_stat_free(struct perf_stat *stat)
{
	tallies_free(&stat->tallies);
	vec_free(&stat->runs);
	*stat = (struct perf_stat){ 0 };
}
