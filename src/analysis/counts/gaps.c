/* Notes on what the counts lack: one for each cause, however many events it touches. */
#include "analysis/counts/counts.h"
#include "base/text.h"

#define NAMED_EVENTS 8

enum loss {
	LOSS_ALL,
	LOSS_KERNEL,
	LOSS_PLACES,
	LOSS_EVENT,  /* an account of the kernel's stands in, and lacks some threads */
	LOSS_OTHERS, /* it also holds the work of others */
	LOSS_MAYBE_ALL,
	LOSSES
};

static const char *const loss_labels[] = {
	[LOSS_ALL] = "Not counted",
	[LOSS_KERNEL] = "Counted in user space only",
	[LOSS_PLACES] = "Counted on some cores or threads only",
	[LOSS_EVENT] = "Estimated from the kernel's accounts",
	[LOSS_OTHERS] = "Counted for the whole machine",
	[LOSS_MAYBE_ALL] = "Read 0, and may not have been counted",
};

static const struct gap shared_pmu = { "their PMU is outside the cores, and cannot tell whose "
				       "work it counts",
				       "measure on an otherwise idle machine" };

static const struct gap filtered = {
	"a hypervisor may let an event open and hold it at 0",
	"see whether a program that must cause the event moves it, or measure on bare metal",
};

struct cause {
	struct gap gap;
	struct intern events[LOSSES];
};

struct causes VEC_OF(struct cause);

static void add_loss(struct causes *causes, struct gap gap, enum loss loss, const char *event)
{
	struct cause *found = NULL;

	vec_for_each(cause, causes)
		if (text_equal(cause->gap.cause, gap.cause))
			found = cause;
	found = found ?: vec_extend(causes, 1);
	if (!found)
		return;
	found->gap = gap;
	intern_string(&found->events[loss], event);
}

static const char *list_events(struct result *result, const struct intern *events)
{
	size_t count = events->items.len;
	const char *text = "";

	for (size_t i = 0; i < min_of(count, (size_t)NAMED_EVENTS); i++)
		text = result_printf(result, "%s%s%s", text, i ? ", " : "",
				     (const char *)events->items.at[i].bytes);
	if (count > NAMED_EVENTS)
		return result_printf(result, "%s and %zu more", text, count - NAMED_EVENTS);
	return text;
}

static void note_cause(struct cause *cause, struct result *result)
{
	const char *summary = "";

	for (size_t loss = 0; loss < LOSSES; loss++) {
		if (cause->events[loss].items.len)
			summary = result_printf(result, "%s%s%s: %s.", summary, *summary ? " " : "",
						loss_labels[loss],
						list_events(result, &cause->events[loss]));
		intern_free(&cause->events[loss]);
	}
	result_note(result, summary, cause->gap.cause, cause->gap.remedy);
}

static enum loss loss_of(const struct count *count)
{
	if (!value_present(count->value))
		return LOSS_ALL;
	if (count->source)
		return LOSS_EVENT;
	return count->user_only ? LOSS_KERNEL : LOSS_PLACES;
}

void counts_note_gaps(const struct tallies *tallies, struct result *result)
{
	auto_vec struct causes causes = { 0 };

	vec_for_each(tally, tallies) {
		vec_for_each(count, &tally->counts) {
			if (count->gap.cause)
				add_loss(&causes, count->gap, loss_of(count), count->event);
			if (count->maybe_filtered && value_present(count->value))
				add_loss(&causes, filtered, LOSS_MAYBE_ALL, count->event);
			if (count->machine_wide && value_present(count->value))
				add_loss(&causes, shared_pmu, LOSS_OTHERS, count->event);
		}
	}
	vec_for_each(cause, &causes)
		note_cause(cause, result);
}
