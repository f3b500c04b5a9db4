/* A binary's table of functions, and the readers that fill it. They give 0 or a negative errno. */
#pragma once

#include "symbol/binary.h"

/* No function is taken to be longer on the evidence of the next symbol alone. */
#define GUESSED_SIZE_LIMIT (UINT64_C(128) << 10)

/* Stands for the whole of a PLT section until an entry is asked for. Known by its address. */
extern const char plt_linkage[];

/* How widely a name is meant to be used, which is part of choosing among aliases. */
enum exposure {
	EXPOSURE_LOCAL,
	EXPOSURE_OLD_VERSION,
	EXPOSURE_WEAK,
	EXPOSURE_GLOBAL
};

/* Above 0, and higher for the name that a user would expect. */
uint32_t table_rank(const char *name, enum exposure exposure);

/* Adds a copy of @function. One of size 0 will reach to whatever starts next. */
int table_add(struct binary *binary, struct ranges *table, struct function function, uint32_t rank);

/* Marks a place past which no function of size 0 reaches. */
int table_add_boundary(struct ranges *table, uint64_t place);

/* Makes the table ready to search. A negative @status of its reader empties it, and is noted. */
void table_finish(struct binary *binary, struct ranges *table, int status);

/* The symbol table, or what remains of it and the unwind table. */
int elf_read_functions(struct binary *binary);

bool elf_find_symbol(const struct elf_file *file, const char *name, uint64_t *address);

/* A function without a name for each entry of .eh_frame. */
int eh_frame_read_functions(struct binary *binary);

bool plt_is_section(const char *name);

/* Needs the finished table of functions. */
int plt_read_entries(struct binary *binary);

/* Opens the map of @pid if it is there already, since a container's goes with the container. */
void jit_attach(struct binary *binary, pid_t pid);

/* Reads what the map has gained since the last call. Gives 1 if that was anything. */
int jit_read_functions(struct binary *binary);
