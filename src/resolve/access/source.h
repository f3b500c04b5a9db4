/*
 * Turns samples into accesses. Precise hardware reports them. Without it, they are decoded from
 * samples of CPU time and their registers, and then each stands for time and not for a count.
 */
#pragma once

#include "resolve/access/pointers.h"
#include "resolve/access/precise.h"
#include "resolve/access/sites.h"

enum access_origin {
	ORIGIN_NONE,
	ORIGIN_DECODED,
	ORIGIN_PEBS,
	ORIGIN_IBS,
	ORIGIN_SPE,
};

/* What became of the samples of CPU time. */
struct time_samples {
	uint64_t all;
	uint64_t in_kernel;
	uint64_t no_code;
	uint64_t stalls[STALL_OPAQUE + 1]; /* by enum stall */
	uint64_t parallel;		   /* taken while another thread was running */
};

/* Set the first three, and leave the rest zero. */
struct access_source {
	const struct recording *recording;
	struct access_sink sink;
	bool live; /* the samples are of this machine */
	enum access_origin origin;
	struct VEC_OF(uint8_t) uses; /* of each event */
	struct access_sites sites;
	struct seen_pointers pointers;
	struct unwinder unwinder;
	struct spe_sources spe_sources;
	struct map last_times; /* by thread */
	uint64_t last_time;
	struct time_samples time;
	uint64_t accesses;
	uint32_t fields; /* that any access has had */
};

struct sample_sink access_source_sink(struct access_source *source);

/* The best that the recording's events allow. */
enum access_origin access_source_origin(struct access_source *source);

static inline bool access_source_is_precise(const struct access_source *source)
{
	return source->origin > ORIGIN_DECODED;
}

/* How many threads were sampled. */
static inline size_t access_source_threads(const struct access_source *source)
{
	return source->last_times.len;
}

void access_source_free(struct access_source *source);
