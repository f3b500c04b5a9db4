/* The inside of struct tables, for the files of this folder. */
#pragma once

#include "base/intern.h"
#include "event/tables/cpu_id.h"
#include "event/tables/shelf.h"
#include "event/tables/tables.h"
#include "host/pmu.h"

struct constant {
	const char *name;
	double value;
};

struct tables {
	char cpu_id[CPU_ID_SIZE];
	bool foreign; /* the CPU is another machine's */
	bool smt;
	struct tables_options options; /* its pointers are not kept */
	struct VEC_OF(struct constant) constants;
	struct core_types cores;
	struct table_sources sources;
	struct table_source models;
	struct VEC_OF(struct shelf) shelves; /* best first, so the built-in one last */
	struct intern meanings;		     /* numbers the events */
	struct VEC_OF(struct table_event *) events;
	struct VEC_OF(struct metric *) metrics;
	struct pmus pmus;
	struct arena arena;
};

static inline struct shelf *built_in_shelf(const struct tables *tables)
{
	return &tables->shelves.at[tables->shelves.len - 1];
}

/*
 * Sets the core types, the built-in files and the constants that models/metrics/ has for the CPU.
 */
int cores_describe(struct tables *tables, struct tacho_error *err);

/* The type of core with this name in the tables or in sysfs, the first for NULL; or NULL. */
const struct core_type *cores_find(const struct tables *tables, const char *name);

/* Takes the user's constants, and settles whether SMT is on. */
int constants_set(struct tables *tables, const struct tables_options *options,
		  struct tacho_error *err);

/* The constant with this name in either dialect, or NAN. @option is its name for --const. */
double constants_find(struct tables *tables, const char *name, const char **option);

/* How many PMUs of each package count @event, or NAN. */
double constants_instances(struct tables *tables, const struct table_event *event,
			   const char **option);

/* Like tables_find_event(), but it looks on @first, which may be NULL, before the other shelves. */
int events_find(struct tables *tables, struct shelf *first, const char *spelling,
		const struct core_type *core, const struct table_event **event,
		struct tacho_error *err);

/* Its code would open all the same, and count nothing. */
static inline bool event_is_hidden(const struct tables *tables, const struct table_event *event)
{
	return tables->options.no_perf_metrics &&
	       (event->role == ROLE_SLOTS || event->role == ROLE_SLOTS_SHARE);
}

/* Why this machine's kernel cannot be asked for @event; NULL if it can, or for another machine. */
const char *events_why_absent(struct tables *tables, const struct table_event *event);

void metrics_free(struct tables *tables);
