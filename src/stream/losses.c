#include "stream/losses.h"

#include "base/figure.h"

void losses_describe(const struct losses *losses, struct result *result)
{
	struct row *sampling = row_child(result_top(result), "sampling");
	double lost = (double)losses->lost;

	row_set_count(sampling, "samples", losses->samples);
	row_set_count(sampling, "lost_samples", losses->lost);
	if (losses->lost)
		result_note(
			result,
			result_printf(
				result, "%s samples were lost, %s of all.", figure_count(lost).text,
				figure_percent(100 * lost / (lost + (double)losses->samples)).text),
			"The kernel made them faster than they could be taken from it. Its count "
			"includes any news of threads and maps that was lost with them.",
			"Sample less often, with a lower -F or a higher -c; or enlarge record's "
			"-m.");
	if (losses->throttles)
		result_note(result,
			    result_printf(result, "The kernel paused the sampling %s times.",
					  figure_count((double)losses->throttles).text),
			    "Samples came faster than kernel.perf_event_max_sample_rate allows.",
			    "Sample less often, with a lower -F or a higher -c.");
}
