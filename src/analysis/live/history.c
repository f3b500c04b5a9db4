#include "analysis/live/history.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int history_open(struct history *history, size_t length, uint64_t first)
{
	size_t size = length * sizeof(*history->values);

	*history = (struct history){ malloc(size), length, first, first };
	if (!history->values)
		return -ENOMEM;
	/* Touched now, so that the process has its lasting size from the start. */
	memset(history->values, UINT8_MAX, size);
	return 0;
}

void history_free(struct history *history)
{
	free(history->values);
}

void history_add(struct history *history, const struct value values[PANELS])
{
	float *row = history->values[history->end++ % history->length];

	for (size_t i = 0; i < PANELS; i++)
		row[i] = value_present(values[i]) ? (float)values[i].number : NAN;
	history->first += history->end - history->first > history->length;
}

const float *history_at(const struct history *history, uint64_t tick)
{
	return tick >= history->first && tick < history->end ?
		       history->values[tick % history->length] :
		       NULL;
}
