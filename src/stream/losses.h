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

/* Sets "samples" and "lost_samples" in the result's "sampling" object, and notes any loss. */
void losses_describe(const struct losses *losses, struct result *result);
