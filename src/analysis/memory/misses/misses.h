/* Which instructions and data miss the caches; or without precise hardware, take the time. */
#pragma once

#include "analysis/memory/study.h"

enum miss_kind {
	MISS_L1,
	MISS_LLC,
	MISS_TLB,
	MISS_REMOTE,
	MISS_LONG,
	MISS_TIME,
	MISS_KIND_COUNT,
};

/* One for each power of two. */
#define LATENCY_BINS 32

/* The misses of one instruction in one variable or area. */
struct miss_bucket {
	struct sighting sighting;
	uint64_t ip;
	uint64_t samples[MISS_KIND_COUNT];
	uint64_t total;
	struct code_place place; /* these are filled for the report */
	const char *object;
	const char *field;
};

struct miss_sum {
	uint64_t samples;
	uint64_t timed; /* those that have a latency */
	uint64_t latency;
};

/* Set @study, and leave the rest zero. */
struct misses {
	struct study *study;
	struct VEC_OF(struct miss_bucket) buckets;
	struct map bucket_numbers;
	struct miss_sum kinds[MISS_KIND_COUNT];
	struct miss_sum levels[2][LEVEL_COUNT]; /* of loads, and of plain stores */
	uint64_t latencies[LATENCY_BINS];	/* of loads */
	uint64_t latency;
};

/* Each gives 0 or -ENOMEM. */
int misses_take(struct misses *misses, const struct access *access);
int misses_report(struct misses *misses, struct result *result);

void misses_free(struct misses *misses);

/* The rest is for the files of this folder. */

/* The cycles from which a load is MISS_LONG. */
uint64_t misses_long_latency(const struct misses *misses);

/* The samples of which those of @kind are a share. */
uint64_t misses_all_samples(const struct misses *misses, enum miss_kind kind);

/* Equal for the buckets that @key puts in one row. They must have their names. */
uint64_t miss_group(const struct miss_bucket *bucket, enum miss_key key);

void misses_add_findings(const struct misses *misses, struct result *result);
