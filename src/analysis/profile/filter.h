/* Choosing some of a recording's samples. */
#pragma once

#include <tacho.h>

#include "base/intern.h"
#include "base/text.h"
#include "resolve/resolver.h"

/* In nanoseconds, with both ends. Until filter_place_times(), a relative one is in millionths. */
struct time_range {
	uint64_t start;
	uint64_t end;
	bool relative;
};

struct time_ranges VEC_OF(struct time_range);

/* All zeroes lets everything pass. */
struct filter {
	/* What these leave out is no part of the profile. */
	struct time_ranges times;
	struct ids cpus;
	struct intern events;
	/* What these leave out still counts towards 100%, unless @relative. */
	struct ids pids;
	struct ids tids;
	struct intern comms;
	struct intern dsos;
	struct intern symbols;
	bool relative;
};

/* Adds the names of a list such as "xz,gzip". */
int filter_parse_names(struct intern *names, const char *text, struct tacho_error *err);

/*
 * Adds ranges in the forms of perf's --time: "START,STOP" in seconds, either of which may be left
 * out, "10%-30%" of the recording, or "10%/2" for its second tenth.
 */
int filter_parse_times(struct time_ranges *times, const char *text, struct tacho_error *err);

bool filter_needs_span(const struct filter *filter);

/* Turns the relative ranges into times, for samples that run from @first to @last. */
void filter_place_times(struct filter *filter, uint64_t first, uint64_t last);

/* Whether it names threads or code. */
static inline bool filter_chooses_code(const struct filter *filter)
{
	return filter->pids.len || filter->tids.len || filter->comms.items.len ||
	       filter->dsos.items.len || filter->symbols.items.len;
}

bool filter_passes_event(const struct filter *filter, const char *name);
bool filter_passes_moment(const struct filter *filter, const struct record *record);
bool filter_passes_thread(const struct filter *filter, const struct thread *thread);
bool filter_passes_frame(const struct filter *filter, const struct frame *frame);

void filter_free(struct filter *filter);
