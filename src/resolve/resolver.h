/* Follows threads, their names and their maps through time, and so turns records into samples. */
#pragma once

#include "resolve/modules.h"

/* A thread for as long as it keeps one name. It lasts until resolver_free(). */
struct thread {
	int32_t pid;
	int32_t tid;
	/* Equal names are equal pointers. Until its first name is known, it is ":TID". */
	const char *name;
	bool named;
	struct maps *maps; /* of its process */
};

struct sample {
	const struct record *record; /* event, time, CPU, ip, period, and which are present */
	const struct thread *thread;
	const struct module *module; /* NULL if no known code is at the ip */
	uint64_t place;		     /* of the ip, in the module's binary */
};

struct sample_sink {
	/* 0 or -ENOMEM. */
	int (*take)(void *context, const struct sample *sample);
	void *context;
};

/* Set @sink and start @modules; leave the rest zero. */
struct resolver {
	struct sample_sink sink;
	struct modules modules;
	struct map threads;   /* by tid */
	struct map processes; /* their maps, by pid */
	struct maps kernel;
	struct intern names;
	struct arena arena;
};

/* It takes records in order of time. */
struct record_sink resolver_sink(struct resolver *resolver);

void resolver_free(struct resolver *resolver);
