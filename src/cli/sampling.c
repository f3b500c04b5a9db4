#include "cli/sampling.h"

#include <strings.h>

#include "base/error.h"

#define DEFAULT_FREQUENCY 4000

static int option_frequency(void *field, const char *text, struct tacho_error *err)
{
	if (strcasecmp(text, "max") != 0)
		return option_positive(field, text, err);
	*(uint64_t *)field = CAPTURE_MAX_FREQUENCY;
	return 0;
}

#define AT(member) offsetof(struct sampling_options, member)

const struct option_spec sampling_option_specs[] = {
	{ "event", 'e', "EVENTS", option_texts, AT(events),
	  "sample these events in place of CPU time; 'tacho list' names them" },
	{ "freq", 'F', "HZ", option_frequency, AT(each.frequency),
	  "samples a second (4000), or max" },
	{ "count", 'c', "N", option_positive, AT(each.period), "take a sample every N events" },
	{ NULL },
};

int sampling_requests(const struct sampling_options *options, struct capture_requests *requests,
		      struct tacho_error *err)
{
	struct capture_request request = options->each;

	if (request.frequency && request.period)
		return error_set(err, EINVAL, "-F and -c cannot be combined: each sets the rate");
	if (request.period > INT64_MAX)
		return error_set(err, ERANGE, "-c must be below 2^63");
	if (!request.frequency && !request.period) {
		request.frequency = DEFAULT_FREQUENCY;
		request.default_rate = true;
	}
	for (size_t i = 0; i < max_of(options->events.len, (size_t)1); i++) {
		request.events = options->events.len ? options->events.at[i] : NULL;
		if (vec_push(requests, request) < 0)
			return error_no_memory(err);
	}
	return 0;
}
