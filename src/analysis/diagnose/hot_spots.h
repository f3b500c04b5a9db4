/* The samples of a diagnosis: which code ran, faulted and waited, and on which data. */
#pragma once

#include "analysis/diagnose/diagnosis.h"
#include "analysis/diagnose/hot_code.h"
#include "analysis/memory/memory.h"
#include "analysis/time/places.h"
#include "analysis/time/split.h"
#include "capture/precise.h"

/* All zeroes before it is opened, but for the options. It must not move. */
struct hot_spots {
	struct diagnosis_options options;
	struct capture *capture; /* NULL if nothing can be sampled, and then */
	struct tacho_error failure;
	struct profile *profile;
	struct hot_code code;
	struct wait_places places;
	struct memory *memory;
	struct precise_plan precise;
};

/*
 * With @by_timer it leaves the PMU's counters to others. Fails only if memory runs out: a refusal
 * becomes a note.
 */
int hot_spots_open(struct hot_spots *spots, struct target *target, struct watch *watch,
		   bool by_timer, struct tacho_error *err);

/* As capture_descriptors(), capture_drain() and capture_stop(). */
struct pollfd *hot_spots_descriptors(struct hot_spots *spots, size_t *count);
int hot_spots_drain(struct hot_spots *spots, struct tacho_error *err);
int hot_spots_stop(struct hot_spots *spots, struct tacho_error *err);

/* Adds the profile's tables and notes. Completes @split with contention and the waits' places. */
int hot_spots_report(struct hot_spots *spots, struct time_split *split, struct result *result,
		     struct tacho_error *err);

/* Adds the findings on page faults, data and hot code; and the stacks and code asked for. */
int hot_spots_find(struct hot_spots *spots, const struct time_split *split, struct result *result,
		   struct tacho_error *err);

void hot_spots_close(struct hot_spots *spots);
