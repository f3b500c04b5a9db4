/* The packets of Arm's Statistical Profiling Extension. A run of them describes one operation. */
#pragma once

#include "base/cursor.h"

/* What an operation's packets gave. */
enum spe_field {
	SPE_PC = 1 << 0,
	SPE_BRANCH_TARGET = 1 << 1,
	SPE_ADDRESS = 1 << 2,
	SPE_PHYSICAL = 1 << 3,
	SPE_LATENCY = 1 << 4,
	SPE_CONTEXT = 1 << 5,
	SPE_KIND = 1 << 6,
	SPE_EVENTS = 1 << 7,
	SPE_SOURCE = 1 << 8,
	SPE_TIMESTAMP = 1 << 9,
};

enum spe_event {
	SPE_EVENT_L1_ACCESS = 1 << 2,
	SPE_EVENT_L1_REFILL = 1 << 3,
	SPE_EVENT_TLB_ACCESS = 1 << 4,
	SPE_EVENT_TLB_WALK = 1 << 5,
	SPE_EVENT_LLC_ACCESS = 1 << 8,
	SPE_EVENT_LLC_MISS = 1 << 9,
	SPE_EVENT_REMOTE = 1 << 10,
};

enum spe_kind {
	SPE_OTHER,
	SPE_BRANCH,
	SPE_LOAD,
	SPE_STORE,
	SPE_ATOMIC,
};

struct spe_operation {
	uint32_t fields; /* enum spe_field */
	enum spe_kind kind;
	uint64_t pc;
	uint64_t branch_target;
	uint64_t address; /* without its tag */
	uint64_t physical;
	uint64_t timestamp; /* in ticks of the system counter */
	uint64_t events;    /* enum spe_event */
	uint32_t context;   /* the thread's id */
	uint16_t latency;   /* in cycles, from dispatch to completion */
	uint16_t source;    /* each CPU has its own encoding */
	bool in_kernel;
};

/*
 * Reads the next whole operation; false when @c is used up. One that is cut short or has an
 * undefined packet is skipped, and counted in @damaged.
 */
bool spe_next_operation(struct cursor *c, struct spe_operation *operation, uint64_t *damaged);
