/*
 * What an instruction's operand points into. DWARF says which variables are in which registers;
 * where it is silent, the value is followed back through moves, additions and loads.
 */
#pragma once

#include "isa/routine.h"
#include "symbol/types/globals.h"
#include "symbol/types/layout.h"

struct pointee {
	Dwarf_Die type;
	int64_t offset; /* from the start of an object of @type */
	bool indexed;	/* an unknown amount has been added too */
	bool variable;	/* @name is the object's own, and not that of a pointer to it */
	char name[FIELD_PATH_SIZE];
};

/* Whether its name tells a reader anything, as "this" does not. */
bool pointee_is_named(const struct pointee *pointee);

/* What lies @offset bytes from where the first argument of @call points. */
bool pointee_of_argument(struct globals *globals, const struct routine *routine,
			 const struct insn *call, int64_t offset, struct pointee *pointee);

/* @index is the value of the operand's index, already scaled; or NULL if that is not known. */
bool pointee_of_operand(struct globals *globals, const struct routine *routine,
			const struct insn *insn, const uint64_t *index, uint64_t address,
			struct pointee *pointee);
