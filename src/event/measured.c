#include "event/measured.h"

#include <math.h>

#include "base/clock.h"

/* The count chosen for each event of a metric, in the metric's order. */
struct choice {
	const struct measured *measured;
	const struct metric *metric;
	const struct measured_count **counts;
};

static const struct measured_count **slot_of(const struct choice *choice,
					     const struct table_event *event)
{
	const struct table_events *events = &choice->metric->events;

	for (size_t i = 0; i < events->len; i++)
		if (events->at[i] == event)
			return &choice->counts[i];
	return NULL;
}

/* Where @count would go, if it has a value that is still wanted. */
static const struct measured_count **open_slot(const struct choice *choice,
					       const struct measured_count *count)
{
	const struct measured_count **slot = slot_of(choice, count->event);

	return slot && !*slot && value_present(count->value) ? slot : NULL;
}

/* Takes the counts of the group that has most of those still wanted. False if none has any. */
static bool take_best_group(struct choice *choice)
{
	size_t best = 0, most = 0, wanted = 0;

	vec_for_each(count, &choice->measured->counts) {
		if (count != choice->measured->counts.at && count->group != count[-1].group)
			wanted = 0;
		wanted += open_slot(choice, count) != NULL;
		if (wanted > most) {
			most = wanted;
			best = count->group;
		}
	}
	vec_for_each(count, &choice->measured->counts) {
		const struct measured_count **slot =
			most && count->group == best ? open_slot(choice, count) : NULL;

		if (slot)
			*slot = count;
	}
	return most;
}

static struct value count_of_event(void *context, const struct table_event *event)
{
	const struct choice *choice = context;
	const struct measured_count **slot = slot_of(choice, event);

	if (!slot || !*slot)
		return (struct value){ .quality = QUALITY_NOT_COUNTED };

	struct value value = (*slot)->value;
	double seconds = (*slot)->running_ns / NS_PER_S * 100 / (*slot)->running_percent;

	if (event->role == ROLE_TSC)
		value.number /= seconds > 0 ? seconds : choice->measured->seconds;
	return value;
}

static void describe_lack(const struct measured *measured, const struct table_event *event,
			  struct measured_basis *basis)
{
	basis->lacking = event;
	vec_for_each(count, &measured->counts) {
		if (count->event == event) {
			basis->cause = count->cause;
			basis->remedy = count->remedy;
		}
	}
}

struct value measured_metric(const struct measured *measured, const struct metric *metric,
			     struct measured_basis *basis)
{
	auto_free const struct measured_count **counts =
		calloc(metric->events.len + 1, sizeof(struct measured_count *));
	struct choice choice = { measured, metric, counts };
	struct measured_basis found = { NAN, NAN };
	const struct measured_count *previous = NULL;
	struct value value = { .quality = metric->missing ? QUALITY_UNSUPPORTED :
							    QUALITY_NOT_COUNTED };

	while (counts && take_best_group(&choice))
		continue;
	if (counts && !metric->missing)
		value = metric_evaluate(metric, &(struct metric_inputs){ count_of_event, &choice,
									 measured->seconds });
	for (size_t i = 0; counts && i < metric->events.len; i++) {
		if (!counts[i]) {
			describe_lack(measured, metric->events.at[i], &found);
			continue;
		}
		found.running_ns = fmin(found.running_ns, counts[i]->running_ns);
		found.running_percent = fmin(found.running_percent, counts[i]->running_percent);
		if (!counts[i]->event->core)
			continue;
		if (previous && previous->run != counts[i]->run)
			value.quality = quality_worst(value.quality, QUALITY_ESTIMATED);
		previous = counts[i];
	}
	if (basis)
		*basis = found;
	return value;
}
