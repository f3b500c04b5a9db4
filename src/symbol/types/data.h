/* Names for data: the variable or type that an address is in, and the field. */
#pragma once

#include <elfutils/libdw.h>

#include "base/intern.h"
#include "isa/routine.h"
#include "symbol/symbol.h"

/* It owns every text given out, and equal texts are equal pointers. All zeroes is an empty one. */
struct data_names {
	struct map globals; /* by binary */
	struct intern texts;
};

struct data_object {
	const char *name; /* "counters", "struct queue", or "*slots" for what a pointer leads to */
	const char *stem; /* what its fields' names start with */
	uint64_t offset;  /* of the address that was asked about */
	uint64_t size;
	bool variable;	   /* it has a name of its own, and not just a type */
	bool offset_known; /* otherwise no field can be named */
	Dwarf_Die type;	   /* its addr is NULL without debug information */
	Dwarf_Die declaration;
};

struct data_field {
	const char *name; /* "counters.slots[3].hits" */
	uint64_t offset;  /* in the object */
	uint64_t size;
	uint64_t stride; /* of the array that it is in, or 0 */
	bool lock;
	const char *file; /* of its declaration, or NULL */
	unsigned int line;
};

/* The link-time address at which a mapping of @size bytes of code, from @place on, starts. */
bool data_link_address(struct binary *binary, uint64_t place, uint64_t size, uint64_t *address);

/* Where the variable at the link-time @address starts, or 0. It reads no debug information. */
uint64_t data_global_start(struct data_names *names, struct binary *binary, uint64_t address);

/* The global or static variable at the link-time @address. @code is that of a user of it, or 0. */
bool data_find_global(struct data_names *names, struct binary *binary, uint64_t address,
		      uint64_t code, struct data_object *object);

/* An access that was seen: @insn went to @address, with the scaled @index, which may be NULL. */
struct data_use {
	struct binary *binary;
	const struct routine *routine;
	const struct insn *insn;
	const uint64_t *index;
	uint64_t address;
	/* If @insn is a library's: the call in @routine, whose argument is taken to be its base. */
	const struct insn *call;
};

/* The object that an instruction touched, by the type behind its base register. */
bool data_find_typed(struct data_names *names, const struct data_use *use,
		     struct data_object *object);

/* False if nothing is known to be at @offset. */
bool data_find_field(struct data_names *names, const struct data_object *object, uint64_t offset,
		     struct data_field *field);

void data_names_free(struct data_names *names);
