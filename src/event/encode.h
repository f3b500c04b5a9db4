/* From one event's name to what the kernel is asked for. Lists and modifiers are event.c's job. */
#pragma once

#include "event/event.h"

/*
 * Each adds an event to @found for each PMU that serves the name, with its PMU, type, config words,
 * scale and unit. What they read and allocate belongs to @list.
 */

/* A generic name, a raw code, or a name from sysfs or a source. 1 if it is known, and else 0. */
int encode_known(struct event_list *list, const char *name, struct events *found,
		 struct tacho_error *err);

/* The same, but an unknown name is a failure, with the nearest names. */
int encode_name(struct event_list *list, const char *name, struct events *found,
		struct tacho_error *err);

/* "@name/@terms/", where @name is a PMU or an event. A "name" term sets the event's name. */
int encode_terms(struct event_list *list, const char *name, const char *terms, struct events *found,
		 struct tacho_error *err);
