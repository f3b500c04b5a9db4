/* The events that give the quantities on this CPU, and the quantities from their counts. */
#pragma once

#include "analysis/live/panels.h"
#include "analysis/metrics/set.h"
#include "target/target.h"

enum sensor_kind {
	SENSOR_CORES,  /* all that whole cores do */
	SENSOR_TASKS,  /* processes or a cgroup */
	SENSOR_UNCORE, /* what a socket's cores share */
};

/* For one type of core; NULL where it has none. */
struct sensor_metrics {
	const struct metric *of[QUANTITIES];
};

/* All zeroes, until it is opened. */
struct sensor {
	enum sensor_kind kind;
	struct metric_set set;
	struct event_list events;
	struct VEC_OF(struct sensor_metrics) core_types;
};

/* Sets those of @gaps that this CPU can never give. */
int sensor_open(struct sensor *sensor, enum sensor_kind kind, const struct target_spec *target,
		struct tacho_error gaps[QUANTITIES], struct tacho_error *err);
void sensor_free(struct sensor *sensor);

/* Adds one interval's @tally to @amounts, and to @gaps, unless NULL, why any is absent. */
int sensor_take(const struct sensor *sensor, const struct tally *tally, struct amounts *amounts,
		struct tacho_error gaps[QUANTITIES]);
