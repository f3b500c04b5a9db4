#include "analysis/diagnose/hot_code.h"

#include <fnmatch.h>

#include "base/figure.h"
#include "base/text.h"

#define CANDIDATES ((size_t)20)
#define MOST_FINDINGS 3
#define LEAST_PERCENT 10 /* of the working time */
#define LEAST_SAMPLES 20

#define SEE_CALLERS "'tacho record -g' and 'tacho report' show who calls it."

/* Of the C library and of Rust's. */
#define LOCK_FUNCTIONS                                                                             \
	"@(*pthread_@(mutex|rwlock|spin)_*lock*|*lll_lock_*|*futex_wa@(it|ke)|std::*::@(*_"        \
	"contended|wake))"

/* Code that its user does not edit, but calls too much. The first match wins. */
static const struct {
	const char *pattern;
	const char *advice;
} known_functions[] = {
	{ "?(__GI_)?(__)?(libc_)@(?(p)read?(v|64)|?(p)write?(v|64)|send*(to|msg)|recv*(from|msg))",
	  "Make fewer and larger calls: buffer the data. " SEE_CALLERS },
	{ "?(__GI_)?(__libc_|_int_|je_|tc_|mi_)@(malloc|calloc|realloc|free|cfree)?(_consolidate)",
	  "Allocate less often: reuse objects, reserve capacity, or use an arena. " SEE_CALLERS },
	{ "?(__)mem@(cpy|move|set)?(_*)",
	  "Copy or clear less: pass references, and reuse buffers. " SEE_CALLERS },
	{ "?(__)@(strlen|strcmp|strncmp|strchr|strstr|memcmp|memchr)?(_*)",
	  "Scan strings less often: keep their lengths, and look them up by hash. " SEE_CALLERS },
	{ LOCK_FUNCTIONS,
	  "Take the lock less often: do more for each acquisition, or give each thread its own "
	  "data. " SEE_CALLERS },
};

/* Interpreters, whose own functions say nothing about the program that they run. */
static const struct {
	const char *pattern;
	const char *advice;
} interpreters[] = {
	{ "?(lib)python[0-9]*",
	  "This is Python's interpreter. 'python3 -m cProfile' names the Python function, as tacho "
	  "does under 'python3 -X perf' from 3.12 on; move its loop into a library such as "
	  "NumPy." },
	{ "?(lib)perl*([0-9.])?(.so*)",
	  "This is Perl's interpreter. 'perl -d:NYTProf' names the line." },
	{ "?(lib)ruby*([0-9.-])?(.so*)",
	  "This is Ruby's interpreter. stackprof names the method." },
};

static const char *interpreter_advice(const struct row *function)
{
	const char *dso = row_text(function, "dso");

	for (size_t i = 0; dso && i < ARRAY_SIZE(interpreters); i++)
		if (fnmatch(interpreters[i].pattern, dso, FNM_EXTMATCH) == 0)
			return interpreters[i].advice;
	return NULL;
}

static const char *known_advice(const char *symbol)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_functions); i++)
		if (fnmatch(known_functions[i].pattern, symbol, FNM_EXTMATCH) == 0)
			return known_functions[i].advice;
	return NULL;
}

static const struct row *line_of(const struct row *function, const struct result *result)
{
	const struct table *lines = result_find_table(result, "lines");
	const char *file = row_text(function, "file");

	for (size_t i = 0; file && i < table_length(lines); i++) {
		const struct row *line = table_row(lines, i);

		if (row_number(line, "line") == row_number(function, "line") &&
		    text_equal(row_text(line, "file"), file))
			return line;
	}
	return NULL;
}

static bool is_kernel(const struct row *function)
{
	const char *dso = row_text(function, "dso");

	return dso && text_after(dso, "[kernel");
}

static bool is_lock_code(const struct row *function)
{
	return fnmatch(LOCK_FUNCTIONS, row_text(function, "symbol"), FNM_EXTMATCH) == 0;
}

/* The share of the samples that are in @symbol and on contended cache lines. */
static double sharing_percent(const char *symbol, const struct result *result)
{
	const struct table *lines = result_find_table(result, "sharing");
	double percent = 0;

	for (size_t i = 0; i < table_length(lines); i++) {
		const struct row *line = table_row(lines, i);
		const struct table *accesses = row_find_table(line, "accesses");

		for (size_t k = 0; k < table_length(accesses); k++)
			if (text_equal(row_text(table_row(accesses, k), "symbol") ?: "", symbol))
				percent += row_number(line, "percent") *
					   row_number(table_row(accesses, k), "samples") /
					   row_number(line, "samples");
	}
	return percent;
}

/* Whether another finding has already named the cause of this function's time. */
static bool is_explained(const struct row *function, const struct time_split *split,
			 const struct result *result)
{
	const struct table *findings = result_find_table(result, "findings");
	const char *symbol = row_text(function, "symbol");
	const char *faulting = row_text(table_find_row(findings, "kind", "page-faults"), "symbol");
	bool shares = table_find_row(findings, "kind", "false-sharing") ||
		      table_find_row(findings, "kind", "true-sharing");

	if (is_kernel(function))
		return split->faults + split->io_kernel + split->lock_running >
		       split->seconds[USE_KERNEL] / 2;
	if (split->lock_running > 0 && is_lock_code(function))
		return true;
	if (shares && sharing_percent(symbol, result) > row_number(function, "percent") / 2)
		return true;
	/* The instruction that faults is also the one that is interrupted. */
	return faulting && text_equal(faulting, symbol) && split->faults > split->seconds[USE_USER];
}

static const char *advise(const struct row *function, const struct row *line, struct result *result)
{
	const char *known = known_advice(row_text(function, "symbol"));

	if (known)
		return known;
	if (is_kernel(function))
		return "This is kernel code, so look for the calls that lead to it: " SEE_CALLERS;
	if (!line)
		return "Make it do less, or call it less often: " SEE_CALLERS
		       " With debug information, tacho names the line.";
	return result_printf(
		result,
		"Make %s:%.0f do less, or run it less often. After 'tacho record -g', "
		"'tacho report' shows its callers and 'tacho annotate' its instructions.",
		text_basename(row_text(line, "file")), row_number(line, "line"));
}

static void add_finding(const struct row *function, double percent, struct result *result)
{
	const struct row *line = line_of(function, result);
	const char *symbol = row_text(function, "symbol"), *where = "";

	/* What the user wrote may have been inlined into a function that they never heard of. */
	const char *inner = row_text(line, "function");
	const char *inside =
		inner && !strstr(symbol, inner) ? result_printf(result, ", in %s,", inner) : "";

	if (line)
		where = result_printf(result, ", and line %.0f of %s%s has %s",
				      row_number(line, "line"),
				      text_basename(row_text(line, "file")), inside,
				      figure_percent(row_number(line, "percent")).text);

	const char *summary =
		result_printf(result, "%s has %s of the CPU samples%s.", symbol,
			      figure_percent(row_number(function, "percent")).text, where);

	result_add_finding(result,
			   &(struct finding){
				   .kind = "hot-code",
				   .summary = summary,
				   .advice = advise(function, line, result),
				   .percent = percent,
				   .quality = QUALITY_ESTIMATED,
				   .symbol = symbol,
				   .file = line ? row_text(line, "file") : NULL,
				   .line = line ? (unsigned int)row_number(line, "line") : 0,
			   });
}

double hot_code_sampled_seconds(const struct time_split *split, const struct recorded_event *event)
{
	return event->attr.exclude_kernel ? split->seconds[USE_USER] : time_running(split->seconds);
}

/* The CPU time that the samples of a row stand for; 0 if it is another event's. */
static double seconds_in(const struct row *function, const struct time_split *split,
			 const struct recorded_event *event)
{
	if (!text_equal(row_text(function, "event"), event->name) || !row_text(function, "symbol"))
		return 0;
	return hot_code_sampled_seconds(split, event) * row_number(function, "percent") / 100;
}

struct lock_code hot_code_in_locks(const struct time_split *split,
				   const struct recorded_event *event, const struct result *result)
{
	const struct table *profile = result_find_table(result, "profile");
	struct lock_code code = { 0 };

	for (size_t i = 0; i < table_length(profile); i++) {
		const struct row *function = table_row(profile, i);
		double seconds = seconds_in(function, split, event);

		if (seconds == 0 || is_kernel(function))
			continue;
		if (is_lock_code(function))
			code.named += seconds;
		else if (fnmatch("libc[.-]*+0x*", row_text(function, "symbol"), 0) == 0)
			code.unnamed += seconds;
	}
	return code;
}

/* Functions that the user cannot tell apart are one finding, for their whole binary. */
static bool is_opaque(const struct row *function)
{
	const char *symbol = row_text(function, "symbol"), *dso = row_text(function, "dso");
	const char *rest = symbol && dso ? text_after(symbol, dso) : NULL;

	return (rest && text_after(rest, "+0x")) || (symbol && interpreter_advice(function));
}

/* Of a function, or of all that is opaque in its binary. */
struct share {
	double seconds, percent, samples;
};

/* Nothing if the row at @index is not the hottest of those that it stands for. */
static struct share share_of(const struct table *profile, size_t index,
			     const struct time_split *split, const struct recorded_event *event)
{
	const struct row *function = table_row(profile, index);
	bool whole = is_opaque(function);
	struct share share = { 0 };

	for (size_t i = whole ? 0 : index; i < (whole ? table_length(profile) : index + 1); i++) {
		const struct row *row = table_row(profile, i);
		double seconds = seconds_in(row, split, event);

		if (seconds == 0 ||
		    (whole && !(is_opaque(row) &&
				text_equal(row_text(row, "dso"), row_text(function, "dso")))))
			continue;
		if (i < index)
			break;
		share.seconds += seconds;
		share.percent += row_number(row, "percent");
		share.samples += row_number(row, "samples");
	}
	return share;
}

static void add_opaque_finding(const struct row *hottest, double sample_percent, double percent,
			       struct result *result)
{
	const char *dso = row_text(hottest, "dso"), *advice = interpreter_advice(hottest);

	result_add_finding(
		result,
		&(struct finding){
			.kind = "hot-code",
			.summary = result_printf(
				result,
				"%s%s has %s of the CPU samples; its hottest function, %s, has %s.",
				advice ? "" : "Code without names in ", dso,
				figure_percent(sample_percent).text, row_text(hottest, "symbol"),
				figure_percent(row_number(hottest, "percent")).text),
			.advice =
				advice ?:
					 result_printf(
						 result,
						 "Give %s less work, or get its symbols to see "
						  "which: install its debug "
						  "package, or build it with -g and do not strip it.",
						 dso),
			.percent = percent,
			.quality = QUALITY_ESTIMATED,
			.symbol = row_text(hottest, "symbol"),
		});
}

void hot_code_add_findings(const struct time_split *split, const struct recorded_event *event,
			   struct result *result)
{
	const struct table *profile = result_find_table(result, "profile");
	int found = 0;

	for (size_t i = 0; i < min_of(table_length(profile), CANDIDATES) && found < MOST_FINDINGS;
	     i++) {
		const struct row *function = table_row(profile, i);
		struct share share = share_of(profile, i, split, event);
		double percent = time_percent(split, share.seconds);

		if (percent < LEAST_PERCENT || share.samples < LEAST_SAMPLES ||
		    is_explained(function, split, result))
			continue;
		if (is_opaque(function))
			add_opaque_finding(function, share.percent, percent, result);
		else
			add_finding(function, percent, result);
		found++;
	}
}
