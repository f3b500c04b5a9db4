/* The panels' values at the last so many ticks, in a ring. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "analysis/live/panels.h"

#define HISTORY_LENGTH_LIMIT 3600

struct history {
	float (*values)[PANELS];
	size_t length;
	uint64_t first, end; /* the ticks that it holds */
};

/* For the ticks from @first on. 0 or -ENOMEM. */
int history_open(struct history *history, size_t length, uint64_t first);
void history_free(struct history *history);

void history_add(struct history *history, const struct value values[PANELS]);

/* The values at @tick, with NAN for those that were absent; or NULL if it does not hold them. */
const float *history_at(const struct history *history, uint64_t tick);
