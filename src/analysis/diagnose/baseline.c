#include "analysis/diagnose/baseline.h"

#include <math.h>

#include "analysis/diagnose/causes.h"
#include "analysis/diagnose/fates.h"
#include "analysis/diff/noise.h"
#include "base/error.h"
#include "base/figure.h"
#include "base/text.h"
#include "result/compare.h"

/* One run does not show how much runs vary, so they are taken to vary by this much. */
#define USUAL_NOISE_SHARE 0.1
#define USUAL_NOISE_SECONDS 0.01

struct side {
	const struct result *result;
	const struct row *run;
	double seconds;
	double runs;
	double error_percent; /* of the mean; NAN for one run */
};

static struct side side_of(const struct result *result)
{
	const struct row *run = row_find_child(result_top(result), "run");
	double runs = row_number(run, "repeats");

	if (!(runs >= 2 && row_number(run, "mean_seconds") > 0 &&
	      row_number(run, "spread_percent") >= 0))
		return (struct side){ result, run, row_number(run, "elapsed_seconds"), 1, NAN };
	return (struct side){ result, run, row_number(run, "mean_seconds"), runs,
			      row_number(run, "spread_percent") };
}

static double cpu_seconds(const struct result *result)
{
	return diagnosis_time(result, "user", "seconds") +
	       diagnosis_time(result, "kernel", "seconds");
}

static const char *verdict_of(const struct result *result)
{
	return row_text(table_row(result_find_table(result, "findings"), 0), "kind");
}

int baseline_check(const struct result *before, const char *path, struct tacho_error *err)
{
	const char *command = row_text(result_top(before), "command") ?: "";

	if (text_equal(command, "diagnose") && side_of(before).seconds > 0 && verdict_of(before) &&
	    cpu_seconds(before) >= 0 && row_number(side_of(before).run, "elapsed_seconds") > 0)
		return 0;
	error_describe(err, EINVAL, "%s is not a diagnosis", path);
	error_remedy(err, "store one with 'tacho diagnose --save FILE'; 'tacho diff' compares the "
			  "results of other commands");
	return -EINVAL;
}

/* The most that other processes and the hypervisor can have delayed the run. */
static double disturbance(const struct result *result)
{
	const struct row *busiest = table_row(result_find_table(result, "threads"), 0);
	double others = fmax(diagnosis_time(result, "cpu-wait", "others_seconds"), 0) +
			fmax(diagnosis_time(result, "cpu-wait", "stolen_seconds"), 0);

	return fmin(fmax(row_number(busiest, "cpu_wait_seconds"), 0), others);
}

/* A single run is taken to vary as much as one of the other side's. */
static struct spread spread_of(const struct side *side, const struct side *other)
{
	if (side->runs > 1)
		return spread_of_runs(side->seconds, side->error_percent, side->runs);
	return spread_of_runs(side->seconds, other->error_percent * sqrt(other->runs), other->runs);
}

static struct value noise_of(const struct side *before, const struct side *after)
{
	const struct side *slower = before->seconds > after->seconds ? before : after;

	if (before->runs == 1 && after->runs == 1)
		return (struct value){ USUAL_NOISE_SHARE * slower->seconds + USUAL_NOISE_SECONDS +
					       disturbance(slower->result),
				       .quality = QUALITY_ESTIMATED };
	return (struct value){ noise_between(spread_of(before, after), spread_of(after, before),
					     false),
			       .quality = before->runs > 1 && after->runs > 1 ? QUALITY_MEASURED :
										QUALITY_ESTIMATED };
}

static const char *describe_noise(const struct side *before, const struct side *after, double noise,
				  struct result *result)
{
	struct figure size = figure_seconds(noise);

	if (before->runs == 1 && after->runs == 1)
		return result_printf(
			result,
			"the %s that single runs are assumed to vary here (-r 5 on both "
			"sides measures it)",
			size.text);
	if (before->runs == 1 || after->runs == 1)
		return result_printf(result, "the noise, estimated at %s from one side's %.0f runs",
				     size.text, fmax(before->runs, after->runs));
	return result_printf(result, "the noise of %s, measured over %.0f and %.0f runs", size.text,
			     before->runs, after->runs);
}

static const char *describe_change(double before, double after, struct result *result)
{
	double ratio = fmax(before, after) / fmin(before, after);

	if (ratio >= 2)
		return result_printf(result, "%s times %s", figure_fixed(ratio, 1).text,
				     after < before ? "faster" : "slower");
	return result_printf(result, "%s %s", figure_percent(100 * fabs(after / before - 1)).text,
			     after < before ? "less" : "more");
}

/* Only a run that went to its end tells how long the work takes. */
static bool is_whole(const struct side *side)
{
	return row_flag(side->run, "launched") && row_text_is(side->run, "ended", "exited");
}

static void judge_time(const struct side *before, const struct side *after, struct row *row)
{
	struct result *result = row->owner;
	struct value noise = noise_of(before, after);
	double change = after->seconds - before->seconds;
	bool beyond = fabs(change) > noise.number;

	row_set_text(row, "outcome", !beyond ? "noise" : change < 0 ? "faster" : "slower");
	row_set_real(row, "change_percent", 100 * change / before->seconds);
	row_set_real(row, "speedup", before->seconds / after->seconds);
	row_set_real(row, "noise_seconds", noise.number);
	row_set_text(row, "noise_quality", quality_name(noise.quality));
	row_set_text(row, "summary",
		     result_printf(result, "It takes %s and took %s: %s. That is %s %s.",
				   figure_seconds(after->seconds).text,
				   figure_seconds(before->seconds).text,
				   describe_change(before->seconds, after->seconds, result),
				   beyond ? "beyond" : "within",
				   describe_noise(before, after, noise.number, result)));
}

/* A program that fails is often quick. */
static bool ended_alike(const struct side *before, const struct side *after)
{
	return !(fabs(row_number(before->run, "exit_status") -
		      row_number(after->run, "exit_status")) > 0);
}

static const char *describe_unjudged(const struct side *before, const struct side *after,
				     struct result *result)
{
	if (is_whole(before) && is_whole(after))
		return result_printf(result,
				     "It takes %s and took %s. The gain is unknown, since the exit "
				     "statuses differ (%.0f, and %.0f before): they may not have "
				     "done the same work.",
				     figure_seconds(after->seconds).text,
				     figure_seconds(before->seconds).text,
				     row_number(after->run, "exit_status"),
				     row_number(before->run, "exit_status"));
	return result_printf(
		result,
		"It uses %.2f CPUs and used %.2f. The gain is unknown, since a run "
		"was not followed from its start to its end: compare the work that they did.",
		cpu_seconds(after->result) / row_number(after->run, "elapsed_seconds"),
		cpu_seconds(before->result) / row_number(before->run, "elapsed_seconds"));
}

static void leave_unjudged(const struct side *before, const struct side *after, struct row *row)
{
	static const char *const keys[] = { "outcome", "change_percent", "speedup", "noise_seconds",
					    "noise_quality" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		row_set_null(row, keys[i]);
	row_set_text(row, "summary", describe_unjudged(before, after, row->owner));
}

static bool differ(const struct row *a, const struct row *b, const char *key)
{
	return row_text(a, key) && row_text(b, key) &&
	       !text_equal(row_text(a, key), row_text(b, key));
}

static void add_caveat(struct row *row, const char *text)
{
	row_set_text(row, "summary",
		     result_printf(row->owner, "%s %s", row_text(row, "summary") ?: "", text));
}

static void add_caveats(const struct side *before, const struct side *after, struct row *row)
{
	const struct row *one = result_top(before->result), *other = result_top(after->result);

	if (is_whole(before) && is_whole(after) && differ(before->run, after->run, "target"))
		add_caveat(row, result_printf(row->owner, "The baseline ran another command: %s.",
					      row_text(before->run, "target")));
	if (differ(row_find_child(one, "machine"), row_find_child(other, "machine"), "cpu_name"))
		add_caveat(row, "But they ran on different CPUs.");
	if (differ(row_find_child(one, "sampling"), row_find_child(other, "sampling"), "source"))
		add_caveat(row, "They were sampled in different ways, which differ in cost.");
	if (!row_field(one, "call_trees") != !row_field(other, "call_trees"))
		add_caveat(row, "Only one took whole stacks, which can cost a few percent.");
}

static const char *describe_bottleneck(const struct result *before, struct result *after)
{
	const struct table *findings = result_find_table(after, "findings");
	const struct row *verdict = table_row(findings, 0), *first = table_row(findings, 1);
	const char *was = verdict_of(before), *is = finding_title(verdict, after);
	const char *text = text_equal(was, verdict_of(after)) ?
				   result_printf(after, "It is still %s.", is) :
				   result_printf(after, "It was %s, and is now %s.", was, is);

	if (!(row_number(first, "percent") > 0) || !finding_is(verdict, "cpu-*"))
		return text;
	return result_printf(after, "%s The bottleneck is now %s, with %s of the time.", text,
			     finding_title(first, after),
			     figure_percent(row_number(first, "percent")).text);
}

void baseline_compare(const struct result *earlier, const char *path, struct result *result)
{
	struct side before = side_of(earlier), after = side_of(result);
	struct row *row = row_child(result_top(result), "baseline");
	bool same_work = is_whole(&before) && is_whole(&after) && ended_alike(&before, &after);

	if (!row)
		return;
	row->fields = NULL; /* a stored result may have had another baseline */
	row_set_text(row, "path", path);
	row_set_text(row, "target", row_text(before.run, "target"));
	row_set_real(row, "before_seconds", before.seconds);
	row_set_real(row, "after_seconds", after.seconds);
	row_set_real(row, "before_cpu_seconds", cpu_seconds(earlier));
	row_set_real(row, "after_cpu_seconds", cpu_seconds(result));
	row_set_text(row, "before_verdict", verdict_of(earlier));
	row_set_text(row, "after_verdict", verdict_of(result));
	if (same_work)
		judge_time(&before, &after, row);
	else
		leave_unjudged(&before, &after, row);
	add_caveats(&before, &after, row);
	row_set_text(row, "bottleneck", describe_bottleneck(earlier, result));
	fates_add(earlier, result, same_work, row_table(row, "findings"));
}
