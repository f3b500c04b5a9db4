/* The few rules of particular PMU drivers that decide how an event must be asked for. */
#pragma once

#include "event/event.h"

/* Whether AMD's IBS serves it. The core's driver passes every precise event on to IBS. */
bool driver_is_ibs(const struct event *event);

static inline bool driver_is_spe(const struct event *event)
{
	return event->pmu && text_after(event->pmu->name, "arm_spe");
}

/* Whether it can count in user space alone on any kernel. Units outside the cores cannot. */
static inline bool driver_knows_modes(const struct event *event)
{
	return (!event->pmu || event->pmu->core || driver_is_spe(event)) && !driver_is_ibs(event);
}

/* Whether it is one of Intel's top-down shares, which are fractions of the slots counter. */
bool driver_is_slots_share(const struct event *event);

/* Whether @event, written alone just after the group of @leader, can count only as its member. */
bool driver_must_join(const struct event *event, const struct event *leader);

/* For an event that has others beside it. IBS is a PMU of its own, and shares no group. */
void driver_suit_group(struct event *member);

/*
 * After the negative errno @status: asks for the same thing in the way that the event's driver
 * wants. False if there is no other way.
 */
bool driver_rephrase(struct event *event, int status);
