/*
 * What a live view counts, and the panels that it shows. A quantity only grows, adds up over
 * cores and hosts, and means the same on every CPU. A panel is one quantity divided by another.
 */
#pragma once

#include "result/value.h"

/* A quantity comes after the one that it is measured against. */
enum quantity {
	CAPACITY_SECONDS,
	BUSY_SECONDS,
	QUEUED_SECONDS,
	PRESSURE_SECONDS,
	CONTEXT_SWITCHES,
	MIGRATIONS,
	PAGE_FAULTS,
	CYCLES,
	INSTRUCTIONS,
	UNHALTED_SECONDS,
	L2_MISSES,
	LLC_MISSES,
	MISPREDICT_CYCLES,
	L1_BOUND_CYCLES,
	UNCORE_LLC_MISSES,
	MEMORY_BYTES,
	MEMORY_READ_BYTES,
	MEMORY_WRITE_BYTES,
	QUANTITIES,
	WALL_SECONDS = QUANTITIES, /* for a panel to divide by */
};

static inline bool quantity_is_uncore(enum quantity quantity)
{
	return quantity >= UNCORE_LLC_MISSES;
}

static inline bool quantity_is_core(enum quantity quantity)
{
	return quantity >= CYCLES && !quantity_is_uncore(quantity);
}

struct quantity_spec {
	const char *name; /* with its base unit */
	const char *about;
	bool fractional;
};

extern const struct quantity_spec quantity_specs[QUANTITIES];

/* How much there was of a quantity. All zeroes was not measured. */
struct amount {
	bool present;
	enum quality quality;
	double number;
	double enabled_seconds, running_seconds; /* of its events, summed over CPUs; or 0 */
};

struct amounts {
	struct amount of[QUANTITIES];
};

static inline struct amount amount_exactly(double number)
{
	return (struct amount){ .present = true, .number = number };
}

/* An absent @part adds nothing. */
void amount_add(struct amount *sum, struct amount part);

enum {
	PANELS = 17
};

struct panel {
	const char *key;
	const char *section;
	const char *title;
	const char *unit;
	const char *about;
	double factor;
	enum quantity quantity, per;
	enum quality quality; /* the best that it can have */
};

extern const struct panel panels[PANELS];
