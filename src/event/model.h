/* What tacho knows of CPUs by itself: the files of models/, whose README has their format. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

/* The text of models/@path, such as "events/cpus.json"; or NULL. */
const char *model_file(const char *path);

/* At most one of @terms, @sysfs and @generic is set; none if the CPU has no such event. */
struct model_event {
	const char *name;
	const char *about;
	const char *terms;   /* for the core PMU: "event=0x51,umask=0x01" */
	const char *sysfs;   /* an event that the core PMU lists if the core has it */
	const char *generic; /* one of event/generic.h */
	const char *vendor;  /* the vendor's name for @terms, or NULL */
};

struct model_events VEC_OF(struct model_event);

/*
 * Fills the empty @events for the core PMU @pmu of the CPU @cpu_id, which is as machine_cpu() gives
 * it. Every CPU has the portable names. The texts live in @arena. 0 or -ENOMEM.
 */
int model_load_events(const char *cpu_id, const char *pmu, struct arena *arena,
		      struct model_events *events);
