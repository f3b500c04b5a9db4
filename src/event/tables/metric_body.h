/* The inside of a metric. */
#pragma once

#include "event/formula/formula.h"
#include "event/tables/handle.h"
#include "event/tables/metric.h"

struct metric_body {
	struct metric metric; /* first, so that one pointer serves for both */
	struct tables *tables;
	const struct record *record;
	double scale; /* from its formula's value to its unit */
	bool prepared;
	struct formula formula;	  /* its inputs are events, and NULL for the seconds */
	struct formula threshold; /* its inputs are metrics; empty if it has none */
};

static inline struct metric_body *body_of(const struct metric *metric)
{
	return (struct metric_body *)metric;
}

static inline bool record_is_intel(const struct record *record)
{
	return record->shelf->source->format == FORMAT_INTEL;
}

static inline const char *formula_key(const struct record *record)
{
	return record_is_intel(record) ? "Formula" : "MetricExpr";
}

/* The metric of a record, made on first use. NULL when out of memory. */
struct metric *metric_of(struct tables *tables, struct record *record);

/* Whether @record is a metric that this CPU can have. */
bool record_is_usable(const struct tables *tables, const struct record *record);

/* The metric on @beside's shelf and core whose key or Intel's long name is @name; or NULL. */
struct record *metric_sibling(const struct metric *beside, const char *name);

/* What the built-in model says of @metric, for the fields that its own table lacks; or NULL. */
const struct record *metric_model(const struct metric *metric);

/* Sets the formula, the events and "missing". */
int metric_compile(struct metric_body *body, struct tacho_error *err);

/* Sets the threshold and what it needs. */
int threshold_compile(struct metric_body *body, struct tacho_error *err);

/* Reads the metrics of @shelf, and those of the built-in model. */
int metrics_read(struct tables *tables, struct shelf *shelf, struct tacho_error *err);
