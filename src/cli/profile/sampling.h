/* The options of the commands that sample a live target. */
#pragma once

#include "capture/capture.h"
#include "cli/options.h"

struct sampling_options {
	struct option_texts events;
	bool cpi;
	struct capture_request each; /* what the requests have in common */
};

/* Each fills a struct sampling_options: what to sample and how often; -g; all else. */
extern const struct option_spec sampling_option_specs[];
extern const struct option_spec stack_option_specs[];
extern const struct option_spec detail_option_specs[];

struct capture_requests VEC_OF(struct capture_request);

/* Adds a request for each -e, or one for CPU time. A failure is a usage error. */
int sampling_requests(const struct sampling_options *options, struct capture_requests *requests,
		      struct tacho_error *err);
