/* One line on the terminal that shows a run going on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/macros.h"

struct progress {
	bool enabled;
	bool shown;
	uint64_t next_ns;
};

/* Enabled only if standard error is a terminal with tacho in its foreground. */
struct progress progress_open(void);

/* Whether it is time to draw again. */
bool progress_due(const struct progress *progress);

void progress_show(struct progress *progress, const char *format, ...) PRINTF_LIKE(2, 3);
void progress_clear(struct progress *progress);
