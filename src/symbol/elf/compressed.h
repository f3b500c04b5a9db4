/* The compressed parts of an ELF file. */
#pragma once

#include <elfutils/libdw.h>

#include "base/arena.h"
#include "symbol/elf/file.h"

struct packed_section {
	GElf_Chdr header;
	char *from; /* in the mapped file */
	size_t size;
	void *to;
};

struct packed_sections VEC_OF(struct packed_section);

/*
 * The DWARF of @file, or NULL. libdw inflates with zlib, at a third of the speed, and older
 * versions know no zstd, so compressed sections are unpacked here first, into @arena.
 *
 * Source lines need no lists of where variables are. Unless @locations is NULL, those are added
 * to it, and read as empty until compressed_unpack_locations().
 */
Dwarf *compressed_open_dwarf(struct elf_file *file, struct arena *arena,
			     struct packed_sections *locations);
void compressed_unpack_locations(struct packed_sections *locations);

/* The symbol table that Fedora and its kin leave in a stripped file (.gnu_debugdata), or NULL. */
struct elf_file *compressed_open_symbols(const struct elf_file *file);

/* Whether @size bytes can plausibly be unpacked from @packed_size. A damaged size is not. */
static inline bool compressed_size_is_plausible(uint64_t size, uint64_t packed_size)
{
	return size / 4096 <= packed_size;
}
