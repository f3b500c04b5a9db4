/* The code that mappings name: programs, libraries, generated code, the kernel and its modules. */
#pragma once

#include "resolve/maps.h"
#include "stream/record.h"
#include "symbol/symbol.h"

struct module {
	const char *name;      /* "libc.so.6", "[ext4]"; equal names are equal pointers */
	const char *path;      /* of its file, or else its name */
	struct binary *binary; /* where its functions and lines are found */
	bool shows_inlined;    /* stacks show the functions that were inlined into its own */
};

/* Set the first four, and leave the rest zero. */
struct modules {
	const struct recording *recording;
	struct symbols *symbols;
	bool live; /* the records are of processes that run now */
	/*
	 * Also in the kernel and the system's libraries, whose debug information is slow to read.
	 */
	bool all_inlined;
	const char *kernel_name; /* of its image, once that is mapped */
	struct intern names;
	struct intern known; /* of struct module */
};

/* The name of the module of an address at which no known code lies. */
#define MODULE_UNKNOWN "[unknown]"

static inline const char *module_name(const struct module *module)
{
	return module ? module->name : MODULE_UNKNOWN;
}

/* Turns a RECORD_MAP into a mapping, whose module lasts until modules_free(). 0 or -ENOMEM. */
int modules_map(struct modules *modules, const struct record *record, struct mapping *mapping);

void modules_free(struct modules *modules);
