/*
 * The functions of the kernel and its modules, from lines such as "ffff8000 t name\t[module]".
 * There are some hundred thousand, and a profile meets a few hundred, so they are kept compactly.
 */
#pragma once

#include <stdio.h>

#include "base/map.h"
#include "base/vec.h"
#include "symbol/symbol.h"

struct listed_symbol {
	uint64_t address;
	uint32_t name;	 /* where its type and name are among the texts; 0 if it is no function */
	uint32_t module; /* the same, or 0 */
};

/* All zeroes is an empty one. */
struct kallsyms {
	FILE *unread; /* the rest of the list, or NULL */
	char *buffer;
	bool is_live; /* and no copy */
	_Atomic bool abandoned;
	struct VEC_OF(struct listed_symbol) symbols; /* by address */
	struct VEC_OF(char) texts;
	uint32_t last_module;
	bool has_lines, has_anchor, unsorted;
	uint64_t shift;	      /* from its addresses to those of the recorded boot */
	struct map functions; /* by address, those that have been asked for */
};

/* The list that belongs to the recorded kernel. A descriptor; -ESRCH if it is another kernel. */
int kallsyms_open(struct binary *kernel);

/* Reads @fd, which it takes over, and notes any trouble. It touches nothing but @kernel. */
void kallsyms_read(struct binary *kernel, int fd);

/* The function that holds @place, or NULL. */
struct function *kallsyms_find(struct binary *kernel, uint64_t place);

/* Leaves it without symbols. */
void kallsyms_free(struct kallsyms *list);
