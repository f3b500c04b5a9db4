/* A binary's DWARF: which unit holds an address (lines.c), and what it says there (unit.c). */
#pragma once

#include <elfutils/libdw.h>

#include "symbol/binary.h"

struct lines {
	Dwarf *dwarf;
	const struct elf_file *file; /* that it is mapped from */
	const char *directory;	     /* of that file */
	Dwarf *alt_dwarf;	     /* what dwz moved to a shared file */
	struct elf_file *alt_file;
	struct VEC_OF(struct unit *) units;
	struct ranges unit_ranges; /* of struct unit, by address */
};

struct unit {
	Dwarf_Die die; /* of split DWARF, the skeleton, which has the lines */
	bool is_read;
	struct ranges scopes; /* the functions and inlined calls, by address */
	Dwarf_Files *files;
	const char **paths; /* made when needed, by a file's index */
	size_t file_count;
};

void lines_free(struct lines *lines);

/* Adds the address ranges of @die to @ranges. How many there were, or -ENOMEM. */
int lines_add_ranges(struct ranges *ranges, Dwarf_Die *die, void *item, uint32_t rank);

/* The innermost frame at @address, or NULL. */
const struct source_frame *unit_frame(struct binary *binary, struct unit *unit, uint64_t address);
