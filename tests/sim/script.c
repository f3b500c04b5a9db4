/* What the workload does on the simulated machine: its rates, and those of its functions. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/clock.h"
#include "model.h"

/* The entry of @holder's "rates" that suits @event best, or NULL. */
static struct json_object *find_rate(struct json_object *holder, const struct sim_event *event)
{
	struct json_object *rate = NULL;
	char path[64];

	/* Intel gives a cache's accesses and misses one code, and tells them apart elsewhere. */
	if (event->attr.type == PERF_TYPE_HW_CACHE && event->attr.config >> 16 & 0xff) {
		snprintf(path, sizeof(path), "rates/0x%" PRIx64 " miss", event->code);
		rate = description_find(holder, path);
	} else if (event->extra_register || event->attr.config1) {
		snprintf(path, sizeof(path), "rates/0x%" PRIx64 " 0x%" PRIx64, event->code,
			 (uint64_t)event->attr.config1);
		rate = description_find(holder, path);
	}
	snprintf(path, sizeof(path), "rates/0x%" PRIx64, event->code);
	return rate ?: description_find(holder, path);
}

double script_rate(const struct sim_event *event, struct json_object *function)
{
	if (!event->pmu)
		return 1;
	return json_object_get_double(find_rate(function, event) ?:
					      find_rate(event->pmu->facts, event));
}

double script_highest_rate(const struct sim_machine *machine, const struct sim_event *event)
{
	struct json_object *functions = description_find(machine->facts, "functions");
	double rate =
		fmax(event->rate, script_rate(event, description_find(event->pmu->facts, "later")));

	for (size_t i = 0; i < description_length(functions); i++)
		rate = fmax(rate, script_rate(event, json_object_array_get_idx(functions, i)));
	return rate;
}

double script_count(const struct sim_event *event, uint64_t from_ns, uint64_t to_ns)
{
	if (!event->pmu)
		return (double)(to_ns - from_ns);

	struct json_object *later = description_find(event->pmu->facts, "later");
	uint64_t change = (uint64_t)description_number(later, "after_ms") * NS_PER_MS;

	change = later ? min_of(max_of(change, from_ns), to_ns) : to_ns;
	return (double)(change - from_ns) * event->rate +
	       (to_ns > change ? (double)(to_ns - change) * script_rate(event, later) : 0);
}

struct json_object *script_function_at(const struct sim_machine *machine, uint64_t ip)
{
	struct json_object *functions = description_find(machine->facts, "functions");

	for (size_t i = 0; i < description_length(functions); i++) {
		struct json_object *function = json_object_array_get_idx(functions, i);

		if (ip >= (uint64_t)description_number(function, "start") &&
		    ip < (uint64_t)description_number(function, "end"))
			return function;
	}
	return NULL;
}

struct json_object *script_next_access(struct sim_event *event, struct json_object *function)
{
	struct json_object *accesses = description_find(function, "accesses");
	size_t count = description_length(accesses);

	for (size_t tried = 0; tried < count; tried++) {
		struct json_object *access =
			json_object_array_get_idx(accesses, event->accesses_made++ % count);

		if (!description_find(access, "code") ||
		    (uint64_t)description_number(access, "code") == event->code)
			return access;
	}
	return NULL;
}
