/* The code that mappings name: programs, libraries, generated code, the kernel and its modules. */
#pragma once

#include "resolve/maps.h"
#include "stream/record.h"
#include "symbol/symbol.h"

struct module {
	const char *name;      /* "libc.so.6", "[ext4]"; equal names are equal pointers */
	struct binary *binary; /* where its functions and lines are found */
};

/* Set the first three, and leave the rest zero. */
struct modules {
	const struct recording *recording;
	struct symbols *symbols;
	bool live; /* the records are of processes that run now */
	struct intern names;
	struct intern known; /* of struct module */
};

/* Turns a RECORD_MAP into a mapping, whose module lasts until modules_free(). 0 or -ENOMEM. */
int modules_map(struct modules *modules, const struct record *record, struct mapping *mapping);

void modules_free(struct modules *modules);
