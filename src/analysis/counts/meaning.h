/* What an event counts, as far as its name tells: all there is to go by in another tool's file. */
#pragma once

#include <stdbool.h>

enum meaning {
	MEANS_NOTHING,
	MEANS_CPU_TIME,
	MEANS_DURATION,
	MEANS_CYCLES,
	MEANS_REF_CYCLES,
	MEANS_INSTRUCTIONS,
	MEANS_FRONTEND_STALLS,
	MEANS_BACKEND_STALLS,
	MEANS_BRANCHES,
	MEANS_BRANCH_MISSES,
	MEANS_CACHE_ACCESSES,
	MEANS_CACHE_MISSES,
	MEANS_L1D_ACCESSES,
	MEANS_L1D_MISSES,
	MEANS_L1I_ACCESSES,
	MEANS_L1I_MISSES,
	MEANS_L2_ACCESSES,
	MEANS_L2_MISSES,
	MEANS_LLC_ACCESSES,
	MEANS_LLC_MISSES,
	MEANS_DTLB_ACCESSES,
	MEANS_DTLB_MISSES,
	MEANS_ITLB_ACCESSES,
	MEANS_ITLB_MISSES,
	MEANS_SLOTS,
	MEANS_RETIRING,
	MEANS_BAD_SPECULATION,
	MEANS_FRONTEND_BOUND,
	MEANS_BACKEND_BOUND,
};

/* Two counts belong in one formula only if their levels and their PMU are the same. */
struct event_sense {
	enum meaning meaning;
	bool portable;	/* a portable name, whose accesses need not be the kernel's "loads" */
	char levels[4]; /* "u", "k", "uk"...; empty for all */
	char pmu[32];	/* a hybrid CPU's type of core; else empty */
};

/* Understands "cycles:u", "cpu_core/instructions/k", "INST_RETIRED.ANY" and the like. */
struct event_sense meaning_of(const char *event);
