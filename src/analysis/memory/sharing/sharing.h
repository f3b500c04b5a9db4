/* The contended cache lines, as a table and as findings. */
#pragma once

#include "analysis/memory/sharing/lines.h"

/* Fills "sharing". 0 or -ENOMEM. */
int sharing_report(const struct lines_seen *seen, struct result *result);
