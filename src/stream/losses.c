#include "stream/losses.h"

#include "base/figure.h"

static const char *remedy_of(struct loss_context context, bool ring_helps)
{
	if (context.recorded)
		return ring_helps ? "Record again, with a lower -F, a higher -c or a larger -m." :
				    "Record again, with a lower -F or a higher -c.";
	if (!context.rate_options)
		return "This command has a fixed rate; 'tacho record -F' can sample less often.";
	if (ring_helps && context.ring_option)
		return "Sample less often, with a lower -F or a higher -c; or enlarge the buffers "
		       "with -m.";
	return "Sample less often, with a lower -F or a higher -c.";
}

static const char *cause_of(struct loss_context context)
{
	if (context.traced)
		return "tacho was busy or suspended, and had no room for all that waited for it.";
	return "The kernel made them faster than they could be taken from it. Its count includes "
	       "any news of threads and maps that was lost with them.";
}

void losses_describe(const struct losses *losses, struct loss_context context,
		     struct result *result)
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
			cause_of(context), remedy_of(context, !context.traced));
	if (losses->throttles)
		result_note(result,
			    result_printf(result, "The kernel paused the sampling %s times.",
					  figure_count((double)losses->throttles).text),
			    "Samples came faster than kernel.perf_event_max_sample_rate allows.",
			    remedy_of(context, false));
}
