/* What only trying tells about a PMU, since a hypervisor may offer any part of one. */
#pragma once

#include "event/event.h"

/* How many general counters the kernel lets a group use on a core PMU; or a negative errno. */
int trial_count_counters(const struct pmu *pmu);

/* Whether this is a VM whose cycle counter opens and runs, but stays at 0. */
bool trial_cycles_stand_still(void);
