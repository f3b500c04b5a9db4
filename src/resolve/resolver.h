/* Turns records into samples that know their thread, their code and their stack. */
#pragma once

#include "resolve/stacks.h"
#include "resolve/unwind.h"

/* A record that carries the counts of a group gives a sample for each event that has moved. */
struct sample {
	const struct record *record; /* time, CPU, ip, data address, and which are present */
	uint32_t event;		     /* the record's own, or a member of the group that it leads */
	uint64_t period;	     /* of that event */
	const struct thread *thread;
	const struct module *module; /* NULL if no known code is at the ip */
	const struct stacks *stacks;
	uint32_t stack;		   /* in those; the ip alone without callers */
	const struct chain *chain; /* the addresses of that stack */
};

/* Of the ip, in the module's binary. */
static inline uint64_t sample_place(const struct sample *sample)
{
	return stacks_top(sample->stacks, sample->stack)->place;
}

/* What a sample of the event called @event waited on, borrowed; NULL unless it is off-CPU. */
const char *sample_wait(const struct sample *sample, const char *event);

struct sample_sink {
	/* 0 or -ENOMEM. */
	int (*take)(void *context, const struct sample *sample);
	void *context;
};

/* Set @sink, start @modules and choose @with_callers; leave the rest zero. */
struct resolver {
	struct sample_sink sink;
	struct modules modules;
	bool with_callers;
	size_t max_depth; /* stacks keep only so many of their innermost frames; 0 for all */
	struct tasks tasks;
	struct stacks stacks;
	struct chain chain;
	struct unwinder unwinder;
	struct map counts; /* the latest of each counter that samples carry */
};

/* It takes records in order of time. */
struct record_sink resolver_sink(struct resolver *resolver);

/* Whether the samples of an event have callers to give. */
bool resolver_has_callers(const struct perf_event_attr *attr);

void resolver_free(struct resolver *resolver);
