/* A binary's DWARF: which unit holds an address (lines.c), and what it says there (unit.c). */
#pragma once

#include <elfutils/libdw.h>

#include "symbol/binary.h"
#include "symbol/elf/compressed.h"

struct lines {
	Dwarf *dwarf;
	const struct elf_file *file; /* that it is mapped from */
	const char *directory;	     /* of that file */
	Dwarf *alt_dwarf;	     /* what dwz moved to a shared file */
	struct elf_file *alt_file;
	struct packed_sections locations;
	struct VEC_OF(struct unit *) units;
	struct ranges unit_ranges; /* of struct unit, by address */
};

struct unit {
	Dwarf_Die die; /* of split DWARF, the skeleton, which has the lines */
	Dwarf_Die top; /* once it is read: the one that has the functions */
	bool is_read;
	struct ranges functions; /* by address */
	bool has_nested;	 /* also those that are declared inside others */
	Dwarf_Files *files;
	const char **paths; /* made when needed, by a file's index */
	size_t file_count;
};

/* Opens it at the first call, and fills binary->lines. NULL if the binary has none. */
Dwarf *binary_dwarf(struct binary *binary);

/* The same, for a caller that follows the location lists of variables. */
Dwarf *binary_dwarf_with_locations(struct binary *binary);

void lines_free(struct lines *lines);
void unit_free(struct unit *unit);

/* Adds the address ranges of @die to @ranges. How many there were, or -ENOMEM. */
int lines_add_ranges(struct ranges *ranges, Dwarf_Die *die, void *item, uint32_t rank);

/* The innermost frame at @address, or NULL. */
const struct source_frame *unit_frame(struct binary *binary, struct unit *unit, uint64_t address);

/* The unit's top entry; of split DWARF, the one in the .dwo file. */
Dwarf_Die *unit_top(struct binary *binary, struct unit *unit);

/* The DW_TAG_subprogram whose code, inlined calls and all, is at @address; or NULL. */
Dwarf_Die *binary_function_die(struct binary *binary, uint64_t address);

/*
 * No tool gives a shared or a split file a link to yet another, which libdw would open unchecked.
 */
bool lines_link_onward(Dwarf *dwarf);
