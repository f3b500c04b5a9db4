/* Names of events beyond the kernel's own. A source turns a name into a PMU and its terms. */
#pragma once

#include "event/event.h"

/* Its strings are borrowed until the visit returns. */
struct event_definition {
	const char *name;
	/*
	 * NULL for every core PMU; else a name, a family such as "uncore_imc", or a pattern such as
	 * "hisi_sccl*_ddrc*". If the machine has none, the event parses and is not supported.
	 */
	const char *pmu;
	/*
	 * "event=0xd1,umask=0x20", "config=0x11", a generic or sysfs name; NULL if it has no code.
	 */
	const char *terms;
	double scale;		 /* 0 means 1 */
	const char *unit;	 /* NULL for a plain count */
	const char *description; /* may be NULL */
	const char *topic;	 /* for `tacho list`: "portable", "cache"... */
};

struct event_visitor {
	int (*visit)(void *context, const struct event_definition *definition,
		     struct tacho_error *err);
	void *context;
};

/*
 * Both calls give 0, even if they visited nothing, or a negative errno, as from the visitor. They
 * may keep what they load in *@state, which starts as NULL and lasts as long as @list.
 */
struct event_source {
	/* Visits what @name means on each PMU. It may have a vendor's suffixes, as in "NAME:c1". */
	int (*find)(struct event_list *list, void **state, const char *name,
		    const struct event_visitor *visitor, struct tacho_error *err);
	int (*list)(struct event_list *list, void **state, const struct event_visitor *visitor,
		    struct tacho_error *err);
	void (*free)(void *state); /* may be NULL */
	bool overrides; /* it is asked before the kernel's hardware names, and otherwise after */
};

extern const struct event_source model_source;
extern const struct event_source tables_source;

/* Asks the sources with this value of "overrides", until one knows @name. 1 if one did. */
int names_find(struct event_list *list, bool overrides, const char *name,
	       const struct event_visitor *visitor, struct tacho_error *err);

/* Visits every name: generic ones, those of the sources, and those of sysfs. */
int names_list(struct event_list *list, const struct event_visitor *visitor,
	       struct tacho_error *err);

void names_free(struct event_list *list);
