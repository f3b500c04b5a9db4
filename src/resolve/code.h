/* A function of a binary, as instructions. */
#pragma once

#include "isa/routine.h"
#include "symbol/symbol.h"

/*
 * Decodes @function into the empty @routine, as if it were at @address. That stays empty if the
 * code cannot be read, is of another architecture, or is too long. 0 or -ENOMEM.
 */
int code_decode(struct routine *routine, struct binary *binary, const struct function *function,
		uint64_t address);
