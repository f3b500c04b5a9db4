/* The terms between an event's slashes, as in "cpu/event=0xd1,umask=0x20/". */
#pragma once

#include "event/event.h"

/* "r1a8" or "r0x1a8". */
bool terms_parse_raw(const char *name, __u64 *config);

/*
 * Applies @text to @event. One term without a value may name an event of its PMU, or a generic
 * one, which the others then change. What is allocated belongs to @list.
 */
int terms_apply(struct event_list *list, struct event *event, const char *text,
		struct tacho_error *err);
