/* The events that the kernel names alike on every machine: software, hardware and cache. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct generic_event {
	char name[32];
	const char *alias; /* NULL if it has none */
	uint32_t type;
	uint64_t config;
	const char *description; /* NULL where the name says it all */
};

/* The event at @index, counting from 0. False past the last. */
bool generic_event_at(size_t index, struct generic_event *event);

/* The event with this name or alias, in any letter case. False if there is none. */
bool generic_event_find(const char *name, struct generic_event *event);

static inline bool generic_event_is_hardware(const struct generic_event *event)
{
	return event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE;
}
