/* Events that name a place and not a counter: tracepoints and breakpoints. */
#pragma once

#include "event/event.h"

/* "sched:sched_switch", with wildcards. Adds an event, with its own name, for each match. */
int encode_tracepoints(struct event_list *list, const char *name, struct events *found,
		       struct tacho_error *err);

/* What follows "mem:": "ADDRESS[/LENGTH][:ACCESS]". */
int encode_breakpoint(const char *text, struct events *found, struct tacho_error *err);
