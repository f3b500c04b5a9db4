/* Opening a meter. Events are packed into few groups, as each group costs a read. */
#include <sched.h>
#include <sys/syscall.h>

#include "count/guest.h"
#include "count/meter.h"

struct opening {
	struct meter *meter;
	const struct events *events;
	uint64_t flags;
	bool *settled; /* for each event: it has its slot, or cannot be counted */
};

struct members VEC_OF(size_t);

static bool stands_alone(const struct events *events, size_t index)
{
	return events->at[index].leader == index &&
	       (index + 1 == events->len || events->at[index + 1].leader != index);
}

static bool may_be_packed(const struct events *events, size_t index)
{
	const struct event *event = &events->at[index];

	return stands_alone(events, index) && !event->attr.pinned && !event->attr.exclusive &&
	       (!event->pmu || event->pmu->core);
}

static bool belong_together(const struct events *events, size_t leader, size_t other)
{
	const struct event *a = &events->at[leader], *b = &events->at[other];

	return a->leader == b->leader ||
	       (may_be_packed(events, leader) && may_be_packed(events, other) && a->pmu == b->pmu &&
		event_needs_core_pmu(a) == event_needs_core_pmu(b));
}

static int add_slot(struct opening *o, size_t index, enum slot_source source)
{
	struct meter_slot slot = { source, o->events->at[index].request };

	vec_for_each(earlier, &o->meter->slots)
		slot.joins |= earlier->column == slot.column;
	o->meter->has_substitutes |= source != SLOT_GROUP;
	o->settled[index] = true;
	return vec_push(&o->meter->slots, slot);
}

static int refuse(struct opening *o, size_t index, const struct tacho_error *why)
{
	o->settled[index] = true;
	return column_refuse(&o->meter->columns.at[o->events->at[index].request], why);
}

/* The kernel would accept it without the kernel's share, and then always count 0. */
static void insist_on_kernel(struct event *event)
{
	event->levels_chosen |= event_needs_kernel(event);
}

static bool has_substitute(const struct opening *o, const struct event *event, int status)
{
	return (status == -EACCES || status == -EPERM || status == -ENOSYS) &&
	       !(o->flags & TACHO_INHERIT) &&
	       event_is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES);
}

/* Adds up to @limit events to @own. One that only lacks room is left for a later group. */
static int fill_group(struct opening *o, size_t leader, size_t limit, struct own_group *own,
		      struct members *members, bool *mappable)
{
	int status = 0;

	for (size_t i = leader; status == 0 && i < o->events->len && members->len < limit; i++) {
		if (o->settled[i] || !belong_together(o->events, leader, i))
			continue;

		struct event event = o->events->at[i];
		bool can_wait = members->len && (may_be_packed(o->events, i) || event.weak);
		struct tacho_error why;

		insist_on_kernel(&event);
		*mappable = *mappable && own_group_ask_for_access(&event);

		int refusal = group_add(&own->group, &event, can_wait ? NULL : &why);

		if (refusal == 0) {
			column_opened(&o->meter->columns.at[event.request], &event);
			status = vec_push(members, i);
		} else if (has_substitute(o, &event, refusal)) {
			status = add_slot(o, i, SLOT_SWITCHES);
		} else if (!can_wait) {
			status = refuse(o, i, &why);
		}
	}
	return status;
}

static size_t count_candidates(const struct opening *o, size_t leader)
{
	size_t candidates = 0;

	for (size_t i = leader; i < o->events->len; i++)
		candidates += !o->settled[i] && belong_together(o->events, leader, i);
	return candidates;
}

static int keep_group(struct opening *o, struct own_group *own, const struct members *members)
{
	struct meter *meter = o->meter;

	own->first_slot = meter->slots.len;
	for (size_t i = 0; i < members->len; i++) {
		if (add_slot(o, members->at[i], SLOT_GROUP) < 0)
			return -ENOMEM;
		meter->slots.at[own->first_slot + i].page =
			own->pages.len ? own->pages.at[i] : NULL;
	}
	return vec_push(&meter->groups, *own);
}

/*
 * The kernel accepts a group that would fit an idle PMU, but the NMI watchdog or another program
 * may hold a counter. So a group of our own making is tried, and shrinks until it runs.
 */
static int open_group(struct opening *o, size_t leader)
{
	const struct event *first = &o->events->at[leader];
	bool inherit = o->flags & TACHO_INHERIT;

	for (size_t limit = count_candidates(o, leader);;) {
		struct own_group own = { { .cpu = -1,
					   .inherit = inherit,
					   .read_singly = limit == 1,
					   .guarded = true } };
		bool mappable = !inherit && !(o->flags & TACHO_NO_FAST_READS);
		auto_vec struct members members = { 0 };
		int status = fill_group(o, leader, limit, &own, &members, &mappable);
		bool runs = status < 0 || !members.len || !event_needs_core_pmu(first) ||
			    own_group_try(&own, mappable);
		bool shrinks = !runs && members.len > 1 && may_be_packed(o->events, leader) &&
			       event_covers_cpu(first, sched_getcpu());

		if (status == 0 && members.len && !shrinks) {
			status = keep_group(o, &own, &members);
			if (status == 0)
				return 0;
		}
		own_group_close(&own, true);
		if (!shrinks)
			return status;
		limit = members.len - 1;
	}
}

static int open_events(struct opening *o, bool of_cores)
{
	int status = 0;

	for (size_t i = 0; status == 0 && i < o->events->len; i++)
		if (!o->settled[i] &&
		    event_needs_core_pmu(&o->events->at[o->events->at[i].leader]) == of_cores)
			status = open_group(o, i);
	return status;
}

int meter_open(struct meter *meter, const struct event_list *list, uint64_t flags)
{
	auto_free bool *settled = calloc(list->events.len, sizeof(*settled));
	struct opening o = { meter, &list->events, flags, settled };

	*meter = (struct meter){ guest_number_thread(), (pid_t)syscall(SYS_gettid) };

	int status = settled ? columns_of(list, flags & TACHO_INHERIT, &meter->columns) : -ENOMEM;

	for (size_t i = 0; status == 0 && i < list->events.len; i++)
		if (list->events.at[i].attr.type == EVENT_TYPE_TIME &&
		    list->events.at[i].attr.config == EVENT_DURATION)
			status = add_slot(&o, i, SLOT_CLOCK);
	status = status ?: open_events(&o, false) ?: open_events(&o, true);
	vec_for_each(own, &meter->groups)
		group_enable(&own->group);
	return status;
}

void meter_stop(struct meter *meter)
{
	vec_for_each(own, &meter->groups)
		own_group_close(own, !guest_is_ancestor(meter->thread));
	vec_free(&meter->groups);
	vec_free(&meter->slots);
}

void meter_close(struct meter *meter)
{
	meter_stop(meter);
	columns_free(&meter->columns);
}
