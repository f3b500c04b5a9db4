/* A list of events. */
#include "analysis/counts/meaning.h"
#include "event/event.h"
#include "fuzz.h"
#include "host/tracepoint.h"

/* The linker puts it in place of tracefs, whose listing would take nearly all of the time. */
// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(tracepoints_find) __wrap_tracepoints_find;

int __wrap_tracepoints_find(const char *system, const char *event, struct arena *arena,
			    struct tracepoints *found, struct tacho_error *err)
{
	if (!strchr("s*", *system))
		return 0;
	return vec_push(found, (struct tracepoint){ "sched:sched_switch", 1 }) ?:
		       vec_push(found, (struct tracepoint){ "sched:sched_wakeup", 2 });
}
// NOLINTEND(bugprone-reserved-identifier)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *text = fuzz_text(data, size);
	auto_event_list struct event_list list = { 0 };
	struct tacho_error err;

	meaning_of(text);
	if (event_list_parse(&list, text, &err) < 0 && list.events.len)
		abort();
	for (size_t i = 0; i < list.events.len; i++) {
		const struct event *event = &list.events.at[i];

		if (!event->name || event->leader > i || event->request >= list.requests)
			abort();
	}
	return 0;
}
