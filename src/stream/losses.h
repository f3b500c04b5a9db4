/* What a stream of records says it has missed. */
#pragma once

#include "result/result.h"
#include "stream/record.h"

struct losses {
	uint64_t samples; /* that arrived */
	uint64_t lost;
	uint64_t throttles;
};

static inline void losses_count(struct losses *losses, const struct record *record)
{
	losses->samples += record->kind == RECORD_SAMPLE;
	losses->throttles += record->kind == RECORD_THROTTLE;
	if (record->kind == RECORD_LOST)
		losses->lost += record->lost;
}

/* How the samples were taken, and which of its options the user has to change that. */
struct loss_context {
	bool traced;	   /* by ptrace */
	bool rate_options; /* -F and -c */
	bool ring_option;  /* -m */
	bool recorded;	   /* in an earlier run */
};

/* Sets "samples" and "lost_samples" in the result's "sampling" object, and notes any loss. */
void losses_describe(const struct losses *losses, struct loss_context context,
		     struct result *result);
