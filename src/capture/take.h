/* From a tally's counts to what the formulas of metrics read. */
#pragma once

#include "capture/tally.h"
#include "event/measured.h"
#include "event/plan.h"
#include "target/target.h"

/* Tells @options how much of each core a run on @spec sees, and may see. */
void take_suit_target(struct tables_options *options, const struct target_spec *spec,
		      enum split split);

/*
 * Adds the counts of one run to @measured, which borrows the tally's strings. The plan's events are
 * the tally's requests from @first_request on. 0 or -ENOMEM.
 */
int take_planned(struct tables *tables, const struct plan *plan, const struct tally *tally,
		 size_t first_request, struct measured *measured);

/* Fills the empty @measured with those counts of @tally whose names the tables know. */
int take_named(struct tables *tables, const struct tally *tally, struct measured *measured,
	       struct tacho_error *err);
