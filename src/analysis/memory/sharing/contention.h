/* From the evidence on each line to the lines that were contended, and in which way. */
#pragma once

#include "analysis/memory/sharing/lines.h"

enum sharing_kind {
	SHARING_UNKNOWN, /* only one side was sampled */
	SHARING_FALSE,
	SHARING_TRUE,
};

struct contended_line {
	const struct line *line;
	const struct touch *busiest;
	const void *function; /* of that one */
	enum sharing_kind kind;
	bool firm;	/* the evidence is enough for this line alone */
	bool scattered; /* it is one of many that its function contends on a little */
	uint64_t samples;
	double percent; /* of all transfers, or else of all samples */
	double cost;	/* in percent of the time if that is known, or else of the latency */
	uint64_t false_weight, true_weight;
};

struct contended_lines VEC_OF(struct contended_line);

/* What a touch adds to its line's contention. */
static inline uint32_t touch_weight(const struct lines_seen *seen, const struct touch *touch)
{
	return contention_by_transfers(seen) ? touch->samples : touch->contended;
}

static inline uint32_t touch_offset(const struct lines_seen *seen, const struct touch *touch)
{
	return touch->sighting.address & (seen->size - 1);
}

/* 0 if it is not known. */
static inline uint32_t touch_size(const struct touch *touch)
{
	return touch->sighting.site->insn ? touch->sighting.site->insn->size : 0;
}

/* Fills the empty @found, most contended first. 0 or -ENOMEM. */
int contention_find_lines(const struct lines_seen *seen, struct contended_lines *found);
