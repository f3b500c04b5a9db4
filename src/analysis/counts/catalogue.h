/* The events that this machine knows by name. */
#pragma once

#include "event/event.h"
#include "result/result.h"

/*
 * Fills "event_names" with the events that match every one of @words, which ends in NULL. A word
 * is a topic, a shell pattern for the name, or a part of the name or the description. Tracepoints
 * are many, so they are listed only if there are words.
 */
int catalogue_report(struct event_list *list, char *const *words, struct result *result,
		     struct tacho_error *err);
