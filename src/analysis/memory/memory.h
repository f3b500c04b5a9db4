/*
 * Which data the accesses went to: contended cache lines, misses, and NUMA nodes. A run goes
 *
 *	memory_new, records into memory_sink (live: memory_poll after each drain), memory_report
 */
#pragma once

#include "base/cleanup.h"
#include "base/clock.h"
#include "result/result.h"
#include "stream/record.h"
#include "symbol/symbol.h"

/* Live, poll this often: where a page is can be asked only while its process lives. */
#define MEMORY_POLL_NS (25 * NS_PER_MS)

/* With this much of its stack, a decoded sample in a lock leads back to the caller. */
#define MEMORY_STACK_TOP 384

#define MEMORY_LINE_SIZE_LIMIT 256
#define MEMORY_USUAL_LATENCY 200
#define MEMORY_USUAL_PROCESSES 10

enum memory_question {
	MEMORY_SHARING = 1 << 0, /* fills "sharing" */
	MEMORY_MISSES = 1 << 1,	 /* "misses", "miss_totals", "miss_groups", "levels", "latencies" */
	MEMORY_NUMA = 1 << 2,	 /* "numa_matrix", "numa_nodes", "numa_processes" */
	MEMORY_ALL = (1 << 3) - 1,
};

enum miss_key {
	MISS_BY_INSTRUCTION,
	MISS_BY_FUNCTION,
	MISS_BY_BINARY,
	MISS_BY_LINE,
	MISS_BY_OBJECT,
	MISS_KEY_COUNT,
};

extern const char *const miss_key_names[MISS_KEY_COUNT];

/* A number that is 0 stands for the usual one. */
struct memory_options {
	unsigned int questions;
	bool live;		 /* the records come from a capture, not from a file */
	bool brief;		 /* only the findings, and the rows that they rest on */
	struct symbols *symbols; /* the caller's, which must outlive it */
	uint64_t line_size;	 /* a power of two; the usual one is the machine's */
	uint64_t lines;		 /* the most rows of "sharing"; usually all */
	uint64_t latency;	 /* in cycles, from which a load counts as long */
	unsigned int miss_keys;	 /* a bit for each enum miss_key that "miss_groups" has */
	uint64_t processes;	 /* the most rows of "numa_processes" */
};

struct memory;

/* NULL when out of memory. @recording must outlive it. */
struct memory *memory_new(const struct recording *recording, const struct memory_options *options);
void memory_free(struct memory *memory);
DEFINE_RELEASE(struct memory, memory_free)
#define auto_memory auto_release(memory_free)

/* It takes records in order of time, and those of an SPE trace as they come. */
struct record_sink memory_sink(struct memory *memory);

int memory_poll(struct memory *memory, struct tacho_error *err);

/* Fills the "memory" object and the questions' tables, and adds findings and notes. */
int memory_report(struct memory *memory, struct result *result, struct tacho_error *err);

/* Puts the machine's nodes and the pages' places in a recording that is being written. */
int memory_store(struct memory *memory, struct recording *recording, struct tacho_error *err);

/* How many operations an SPE trace has given; they are not among its samples. */
uint64_t memory_traced(const struct memory *memory);

/* Whether any event has given data addresses, or could have. */
bool memory_has_source(struct memory *memory);
