#include "analysis/diff/judgement.h"

#include <math.h>

#include "base/text.h"

/* Starting a process and waking it vary by about a scheduler's tick. */
#define ELAPSED_JITTER_SECONDS 0.01

/* What even one run of each can show to be too small to mean anything. */
static double least_noise(const struct subject *subject, const struct pair *pair)
{
	double before = pair->of[BEFORE].value, after = pair->of[AFTER].value;

	if (text_equal(subject->table, "run") || text_equal(subject->table, "time"))
		return ELAPSED_JITTER_SECONDS;
	if (text_equal(subject->table, "counters") && !*(row_text(pair->row, "unit") ?: ""))
		return noise_between(spread_of_samples(before, before),
				     spread_of_samples(after, after), false);
	return 0;
}

struct judgement pair_judge(const struct subject *subject, const struct pair *pair)
{
	const struct amount *before = &pair->of[BEFORE], *after = &pair->of[AFTER];
	bool ranking = subject->kind == SUBJECT_RANKING;
	struct judgement it = { before->rows || ranking ? before->value : NAN,
				after->rows || ranking ? after->value : NAN, NAN };
	double change = fabs(it.after - it.before);

	if (before->text && after->text)
		it.verdict = text_equal(before->text, after->text) ? "same" : "changed";
	if (!ranking && (!before->rows || !after->rows))
		it.verdict = before->rows ? "gone" : "new";
	if (isnan(change))
		return it;
	it.noise = subject_is_sampled(subject) ?
			   noise_between(spread_of_samples(it.before, before->samples),
					 spread_of_samples(it.after, after->samples), ranking) :
			   noise_between(before->spread, after->spread, false);
	if (change == 0)
		it.verdict = "same";
	else if (change <= (isnan(it.noise) ? least_noise(subject, pair) : it.noise))
		it.verdict = "noise";
	else
		it.verdict = it.after > it.before ? "more" : "less";
	return it;
}

bool judgement_is(struct judgement judgement, const char *verdict)
{
	return judgement.verdict && text_equal(judgement.verdict, verdict);
}
