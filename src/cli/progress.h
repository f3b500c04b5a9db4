/*
 * One line that shows a run going on. The measured command writes to the same terminal, so the
 * line is kept on the last row, outside the scrolling region, where their texts cannot mix.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/macros.h"
#include "target/companion.h"

struct progress {
	bool enabled;
	bool shown;
	unsigned int rows; /* of the terminal when it was drawn; 0 if it has no size */
	uint64_t next_ns;
	struct janitor janitor;
};

/* Enabled only if standard error is a terminal. Nothing is drawn during a very short run. */
struct progress progress_open(void);

/* Whether it is time to draw again. */
bool progress_due(const struct progress *progress);

/* The text must be tacho's own, in ASCII. */
void progress_show(struct progress *progress, const char *format, ...) PRINTF_LIKE(2, 3);
void progress_clear(struct progress *progress);
