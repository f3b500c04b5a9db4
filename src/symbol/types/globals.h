/* A binary's global and static variables, from its symbols and its DWARF. */
#pragma once

#include "symbol/lines/lines.h"

struct global {
	const char *name;
	uint64_t address; /* as linked */
	uint64_t size;
	Dwarf_Die variable; /* its addr is NULL if DWARF does not describe it */
	bool sought;	    /* in DWARF */
};

/* Start with "struct globals globals = { .binary = binary };". */
struct globals {
	struct binary *binary;
	struct ranges symbols; /* of struct global */
	struct map units_read; /* by their addresses */
	bool symbols_read;
	struct arena arena;
};

/* The variable that holds @address, or NULL. */
struct global *globals_find_symbol(struct globals *globals, uint64_t address);

/* The same, described. Its definition is sought first in the unit that has @code. */
struct global *globals_find(struct globals *globals, uint64_t address, uint64_t code);

void globals_free(struct globals *globals);
