/* Inside a capture: the processes that a target started, and that went on after it, as daemons do.
 */
#pragma once

#include "base/map.h"
#include "result/result.h"
#include "stream/record.h"

/* All zeroes knows of none. */
struct survivors {
	struct map processes; /* pid -> its births less its ends, which may come in either order */
};

/* Takes note of a fork or an exit. 0 or -ENOMEM. */
int survivors_notice(struct survivors *survivors, const struct record *record);

void survivors_describe(const struct survivors *survivors, struct result *result);
