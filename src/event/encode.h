/* From one event's name to what the kernel is asked for. Lists and modifiers are event.c's job. */
#pragma once

#include "event/event.h"

/*
 * Both add an event to @found for each PMU that serves the name, with its PMU, type, config words,
 * scale and unit. What they read and allocate belongs to @list.
 */

/* A generic name, a raw code, or the name of an event of any PMU. */
int encode_name(struct event_list *list, const char *name, struct events *found,
		struct tacho_error *err);

/* "@pmu_name/@terms/". A "name" term sets the event's name. */
int encode_terms(struct event_list *list, const char *pmu_name, const char *terms,
		 struct events *found, struct tacho_error *err);
