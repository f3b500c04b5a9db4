/* One access to memory, whichever hardware saw it. */
#pragma once

#include "isa/routine.h"
#include "resolve/resolver.h"

/* An instruction that touches memory. It is one object however often it is seen. */
struct access_site {
	const struct module *module;   /* NULL if no known code is there */
	uint64_t place;		       /* in its binary; without one, the address */
	const struct routine *routine; /* both NULL if the code cannot be read */
	const struct insn *insn;
	enum memory_op op;
	/* A call of a library's lock or atomic stands for the access in it, whose @insn it has. */
	const struct access_site *callee;
	const struct insn *call;
	uint64_t accesses;
	uint64_t stalls; /* samples of CPU time that waited for it */
};

enum access_field {
	HAS_ADDRESS = 1 << 0,
	HAS_PHYSICAL = 1 << 1,
	HAS_INDEX = 1 << 2,
	HAS_CPU = 1 << 3,
	HAS_LATENCY = 1 << 4,
	HAS_CACHES = 1 << 5, /* the outcome says which it missed, and whether it was remote */
	HAS_TLB = 1 << 6,
	HAS_SNOOP = 1 << 7, /* the outcome says whether another core's cache served it */
};

enum memory_level {
	LEVEL_UNKNOWN,
	LEVEL_L1,
	LEVEL_FILL_BUFFER,
	LEVEL_L2,
	LEVEL_L3,
	LEVEL_OTHER_CACHE,
	LEVEL_DRAM,
	LEVEL_FAR_MEMORY, /* persistent, or behind CXL */
	LEVEL_UNCACHED,
	LEVEL_COUNT,
};

/* As JSON and the models spell them. */
extern const char *const memory_level_names[LEVEL_COUNT];

enum access_outcome {
	MISSED_L1 = 1 << 0,
	MISSED_LLC = 1 << 1,
	MISSED_TLB = 1 << 2,
	WAS_REMOTE = 1 << 3,
	FROM_PEER = 1 << 4,	/* from another core's cache */
	FROM_MODIFIED = 1 << 5, /* and that core is known to have written it */
};

struct access {
	const struct access_site *site;
	const struct thread *thread;
	uint32_t fields; /* enum access_field */
	uint32_t cpu;
	uint64_t ip;
	uint64_t address;
	uint64_t physical;
	uint64_t index; /* what the index register added to the address */
	uint64_t time;
	uint64_t since;	  /* the thread has run from its sample at this time on; else @time */
	uint32_t latency; /* in cycles */
	uint16_t size;	  /* 0 if it is not known */
	uint8_t op;	  /* enum memory_op */
	uint8_t level;	  /* enum memory_level: what served it */
	uint8_t outcome;  /* enum access_outcome */
};

struct access_sink {
	/* 0 or -ENOMEM. */
	int (*take)(void *context, const struct access *access);
	void *context;
};
