#include "analysis/diagnose/fates.h"

#include <math.h>

#include "analysis/diagnose/causes.h"
#include "analysis/diagnose/hot_code.h"
#include "analysis/diagnose/hot_wording.h"
#include "base/text.h"
#include "result/compare.h"

/* Costs are estimates, so one has changed only if it is this many times the other. */
#define CLEAR_RATIO 1.3
#define CLEAR_SECONDS 0.01
#define GONE_RATIO 3

/* A stored result may claim any number. */
#define MOST_FINDINGS ((size_t)64)

/* What tells findings of one kind apart; NULL for a kind that a diagnosis has once. */
static const char *subject_of(const struct row *finding)
{
	if (finding_is(finding, "@(hot-code|*-sharing)"))
		return row_text(finding, "subject") ?: row_text(finding, "symbol");
	return row_text(finding, "node");
}

const char *finding_title(const struct row *finding, struct result *result)
{
	const char *kind = row_text(finding, "kind") ?: "";
	const char *subject = subject_of(finding) ?: row_text(finding, "symbol");

	if (!subject)
		return kind;
	if (!row_text(finding, "file") || !(row_number(finding, "line") > 0) ||
	    !text_equal(subject, row_text(finding, "symbol") ?: ""))
		return result_printf(result, "%s in %s", kind, subject);
	return result_printf(result, "%s in %s (%s:%.0f)", kind, subject,
			     text_basename(row_text(finding, "file")), row_number(finding, "line"));
}

static bool is_same(const struct row *a, const struct row *b)
{
	const char *key = row_text(a, "subject") && row_text(b, "subject") ? "subject" : "symbol";

	if (!rows_share_text(a, b, "kind"))
		return false;
	if (finding_is(a, "topdown"))
		key = "node";
	return !subject_of(a) || rows_share_text(a, b, key);
}

/* The findings of a diagnosis, each followed by those that were merged into it. */
struct side {
	const struct result *result;
	const struct row *findings[MOST_FINDINGS];
	size_t count;
};

static struct side side_of(const struct result *result)
{
	const struct table *findings = result_find_table(result, "findings");
	struct side side = { result };

	for (size_t i = 0; i < table_length(findings) && side.count < MOST_FINDINGS; i++) {
		const struct table *related = row_find_table(table_row(findings, i), "related");

		side.findings[side.count++] = table_row(findings, i);
		for (size_t k = 0; k < table_length(related) && side.count < MOST_FINDINGS; k++)
			side.findings[side.count++] = table_row(related, k);
	}
	return side;
}

static const struct row *find_in(const struct side *side, const struct row *wanted)
{
	for (size_t i = 0; i < side->count; i++)
		if (is_same(side->findings[i], wanted))
			return side->findings[i];
	return NULL;
}

/* Hot code that was merged into other hot code is judged by itself. */
static double own_percent(const struct row *finding)
{
	const struct table *related = row_find_table(finding, "related");
	double percent = row_number(finding, "percent");

	for (size_t i = 0; finding_is(finding, "hot-code") && i < table_length(related); i++)
		percent -= row_number(table_row(related, i), "percent");
	return percent;
}

double diagnosis_time(const struct result *result, const char *state, const char *key)
{
	return row_number(table_find_row(result_find_table(result, "time"), "state", state), key);
}

/* What makes up each verdict's time, as in time_add_verdict(). */
static const struct {
	const char *kind, *state, *key;
	int sign;
} verdict_parts[] = {
	{ "cpu-bound", "user", "seconds", 1 },
	{ "cpu-bound", "kernel", "seconds", 1 },
	{ "cpu-bound", "kernel", "io_seconds", -1 },
	{ "cpu-bound", "lock", "running_seconds", -1 },
	{ "io-bound", "disk", "seconds", 1 },
	{ "io-bound", "network", "seconds", 1 },
	{ "io-bound", "pipe", "seconds", 1 },
	{ "io-bound", "kernel", "io_seconds", 1 },
	{ "lock-bound", "lock", "seconds", 1 },
	{ "lock-bound", "lock", "running_seconds", 1 },
	{ "lock-bound", "lock", "cpu_wait_seconds", 1 },
	{ "sleeping", "sleep", "seconds", 1 },
	{ "cpu-starved", "cpu-wait", "seconds", 1 },
	{ "cpu-starved", "lock", "cpu_wait_seconds", -1 },
};

/* What a verdict's kind of time cost in a run with another verdict; NAN for other findings. */
static double seconds_timed(const struct row *finding, const struct result *result)
{
	double sum = NAN;

	for (size_t i = 0; i < ARRAY_SIZE(verdict_parts); i++) {
		double part = verdict_parts[i].sign *
			      diagnosis_time(result, verdict_parts[i].state, verdict_parts[i].key);

		if (finding_is(finding, verdict_parts[i].kind) && !isnan(part))
			sum = isnan(sum) ? part : sum + part;
	}
	return sum < 0 ? 0 : sum;
}

static double working_seconds(const struct result *result)
{
	const struct table *time = result_find_table(result, "time");
	double seconds = 0;

	for (size_t i = 0; i < table_length(time); i++)
		if (!isnan(row_number(table_row(time, i), "percent")))
			seconds += row_number(table_row(time, i), "seconds");
	return seconds;
}

/* What hot code cost in a run in which it was no finding; NAN if that run cannot tell. */
static double seconds_sampled(const struct row *finding, const struct result *result)
{
	const struct row *event = table_row(result_find_table(result, "events"), 0);
	const char *subject = subject_of(finding);

	if (!subject)
		return NAN;

	const struct row *row =
		table_find_row(result_find_table(result, "areas"), "name", subject) ?:
			table_find_row(result_find_table(result, "profile"), "symbol", subject);

	if (row_text(row, "event") &&
	    !text_equal(row_text(row, "event"), row_text(event, "event") ?: ""))
		return NAN;
	if (row_number(row, "seconds") >= 0)
		return row_number(row, "seconds");
	return row_number(row, "percent") / 100 *
	       (diagnosis_time(result, "user", "seconds") +
		(hot_code_covers_kernel(result) ? diagnosis_time(result, "kernel", "seconds") : 0));
}

static double seconds_unranked(const struct row *finding, const struct result *result)
{
	return finding_is(finding, "hot-code") ? seconds_sampled(finding, result) :
						 seconds_timed(finding, result);
}

/* Hot code cannot be missed in a run without samples, nor an activity in one without "areas". */
static bool could_have_seen(const struct side *side, const struct row *finding)
{
	if (!finding_is(finding, "hot-code") || find_in(side, finding))
		return true;
	if (row_text(finding, "subject") && !finding_is_function(finding))
		return result_find_table(side->result, "areas");
	return result_find_table(side->result, "profile");
}

struct cost {
	bool found;
	double seconds, percent;
};

static struct cost cost_in(const struct side *side, const struct row *finding)
{
	const struct row *same = find_in(side, finding);
	double working = working_seconds(side->result);
	double seconds =
		same ? own_percent(same) * working / 100 : seconds_unranked(finding, side->result);

	return (struct cost){ same, seconds, 100 * seconds / working };
}

/* Code stops or starts being a finding when the rest changes too, so what it costs decides. */
static const char *status_of(struct cost before, struct cost after, bool same_work)
{
	double was = same_work ? before.seconds : before.percent;
	double is = same_work ? after.seconds : after.percent;
	bool clear = fmax(was, is) > CLEAR_RATIO * fmin(was, is) &&
		     (!same_work || fabs(is - was) > CLEAR_SECONDS);

	if (!after.found && (isnan(is) || (clear && GONE_RATIO * is < was)))
		return "gone";
	if (!before.found && (isnan(was) || (clear && is > GONE_RATIO * was)))
		return "new";
	if (!clear)
		return "same";
	return is < was ? "smaller" : "larger";
}

static void add_fate(const struct row *finding, struct cost before, struct cost after,
		     bool same_work, struct row *row)
{
	if (!row)
		return;
	row_set_text(row, "status", status_of(before, after, same_work));
	row_set_text(row, "kind", row_text(finding, "kind"));
	row_set_text(row, "subject", subject_of(finding) ?: row_text(finding, "symbol"));
	row_set_real(row, "before_seconds", before.seconds);
	row_set_real(row, "after_seconds", after.seconds);
	row_set_real(row, "before_percent", before.percent);
	row_set_real(row, "after_percent", after.percent);
	row_set_text(row, "quality", quality_name(QUALITY_ESTIMATED));
}

void fates_add(const struct result *earlier, const struct result *later, bool same_work,
	       struct table *fates)
{
	struct side before = side_of(earlier), after = side_of(later);
	size_t first = is_same(before.findings[0], after.findings[0]);

	for (size_t i = first; i < before.count + after.count; i++) {
		const struct row *finding =
			i < before.count ? before.findings[i] : after.findings[i - before.count];

		if ((find_in(&before, finding) ?: find_in(&after, finding)) == finding &&
		    could_have_seen(&before, finding) && could_have_seen(&after, finding))
			add_fate(finding, cost_in(&before, finding), cost_in(&after, finding),
				 same_work, table_add_row(fates));
	}
}
