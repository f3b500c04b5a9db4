/* Annotated functions in a result, with all that it takes to show them without the binaries. */
#pragma once

#include "analysis/explore/annotation.h"

#define ANNOTATE_DEFAULT_PERCENT 1.0

struct annotate_options {
	const char *symbol; /* only functions of this name or, failing that, with this in it */
	double percent;	    /* without @symbol, only those with this share get their code */
	enum syntax syntax;
};

/*
 * Fills "functions" for the first event, hottest first: event, dso, symbol, samples, period,
 * percent, total_percent if there are stacks; and for those that get their code, address, size and
 * two tables:
 *
 *	"source"	file, line, text
 *	"instructions"	address, text, target, target_symbol, loop, file, line, inlined
 *
 * Their rows also have samples, period and percent, and with stacks call_samples and call_percent.
 * These percentages are of the function's total. An unknown symbol gives -ENOENT.
 */
int annotate_add_functions(struct hotspots *hotspots, const struct annotate_options *options,
			   struct result *result, struct tacho_error *err);

/*
 * Collects @profile into the empty @hotspots, and fills "code" with such rows for up to @most of
 * the hottest functions whose code can be read. It adds no notes. 0 or -ENOMEM.
 */
int annotate_add_hottest(struct hotspots *hotspots, struct profile *profile,
			 const struct recording *recording, size_t most, struct result *result);
